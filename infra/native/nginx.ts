import { lookup } from 'node:dns/promises';
import { chmodSync, rmSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { writeNginxConfiguration } from '../nginx/configuration.js';
import type { NginxSettings } from '../nginx/settings.js';
import { nginxAnswers } from '../probes.js';
import type { Fleet } from './fleet.js';
import { claimPort, LOOPBACK } from './ports.js';
import type { NativeProcess } from './process.js';
import { findProgram } from './programs.js';

export interface Entrance {
  /** What nginx binds. */
  listen: string;
  /** Where this machine reaches it. */
  url: string;
}

/** nginx would not notice a taken port by itself: with `reuseport`, it shares one with another nginx. */
export async function claimEntrance(fleet: Fleet, host = LOOPBACK, wantedPort?: number): Promise<Entrance> {
  try {
    const { address } = await lookup(host, { verbatim: false });
    const port = wantedPort ? fleet.hold(await claimPort(wantedPort, address)) : await fleet.freePort();
    const withPort = (ip: string): string => `${isIPv6(ip) ? `[${ip}]` : ip}:${port}`;
    const reachable = { '0.0.0.0': LOOPBACK, '::': '::1' }[address] ?? address;
    return { listen: withPort(address), url: `http://${withPort(reachable)}` };
  } catch (error) {
    const reasons: Record<string, string> = {
      EADDRINUSE: `port ${wantedPort} is taken: stop what uses it, or choose another with --port`,
      EACCES: `port ${wantedPort} needs root: choose one above 1023 with --port`,
      EADDRNOTAVAIL: `${host} is not an address of this machine`,
    };
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new Error(reasons[code] ?? `cannot listen on ${host}: ${message}`, { cause: error });
  }
}

export function addNginx(fleet: Fleet, entrance: Entrance, replicas: string[], settings: NginxSettings): NativeProcess {
  const nginx = findProgram('nginx', 'nginx');
  const cwd = join(fleet.folder, 'nginx-run');
  return fleet.add({
    name: 'nginx',
    role: 'nginx',
    url: entrance.url,
    // Under root, workers run as `nobody`, who may not pass through the folders above. So every path is relative.
    command: [nginx, '-p', './', '-c', 'nginx.conf'],
    cwd,
    stopSignal: 'SIGQUIT',
    graceMs: 7000,
    beforeStart() {
      // A killed nginx leaves its socket behind, and cannot bind it again.
      rmSync(cwd, { recursive: true, force: true });
      chmodSync(fleet.subfolder('nginx-run'), 0o711);
      const reusePort = process.platform === 'linux';
      writeNginxConfiguration(cwd, { ...settings, listen: entrance.listen, reusePort, replicas });
    },
    isReady: () => nginxAnswers(entrance.url),
  });
}
