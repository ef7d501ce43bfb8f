import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';
/** Redis Cluster nodes gossip this far above their own port. */
export const BUS_OFFSET = 10_000;
// With their bus ports these stay below 32768, where the kernel starts to hand ports to outgoing connections.
const FIRST_PORT = 12_000;
const LAST_PORT = 21_999;

export interface PortClaim {
  port: number;
  release: () => void;
}

/**
 * Reserves a TCP port for a child, also while that child is down, by holding the UDP port of the same number.
 * Two runs cannot both hold it, and the kernel releases it when its holder dies.
 */
export async function claimPort(port: number, host = LOOPBACK): Promise<PortClaim> {
  const marker = createSocket('udp4').unref();
  try {
    await once(marker.bind({ port, address: LOOPBACK, exclusive: true }), 'listening');
    const trial = createServer((socket) => socket.destroy());
    await once(trial.listen({ port, host, exclusive: true }), 'listening');
    await once(trial.close(), 'close');
  } catch (error) {
    marker.close();
    throw error;
  }
  return { port, release: () => void marker.close() };
}

/** Claims a free port, and the ports that lie `offsets` above it. */
export async function claimFreePort(offsets: number[] = []): Promise<PortClaim> {
  for (let triesLeft = 200; ; triesLeft--) {
    const port = randomInt(FIRST_PORT, LAST_PORT + 1);
    const claims: PortClaim[] = [];
    const release = (): void => claims.forEach((claim) => claim.release());
    try {
      for (const offset of [0, ...offsets]) claims.push(await claimPort(port + offset));
      return { port, release };
    } catch (error) {
      release();
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE' || triesLeft === 0) throw error;
    }
  }
}
