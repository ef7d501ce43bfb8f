/** `<data>/cluster.json`: how `seckill up` tells other commands and scripts where its cluster is. */
import { rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';

const located = z.object({ url: z.string(), pid: z.number() });
const clusterFile = z.object({
  url: z.url(),
  operatorToken: z.string(),
  buyerSecret: z.string(),
  nginx: z.object({ pid: z.number() }),
  replicas: z.array(located),
  redis: z.array(located.extend({ role: z.enum(['data', 'lock', 'sentinel']) })),
  zookeeper: located.optional(),
  postgres: located.optional(),
  sink: located.optional(),
});

export type ClusterFile = z.infer<typeof clusterFile>;

export const clusterFilePath = (dataFolder: string): string => join(dataFolder, 'cluster.json');

export function writeClusterFile(dataFolder: string, content: ClusterFile): void {
  writeFileAtomic.sync(clusterFilePath(dataFolder), `${JSON.stringify(content, null, 2)}\n`, { mode: 0o600 });
}

export function removeClusterFile(dataFolder: string): void {
  rmSync(clusterFilePath(dataFolder), { force: true });
}

export async function readClusterFile(dataFolder: string): Promise<ClusterFile> {
  const path = clusterFilePath(dataFolder);
  const text = await readFile(path, 'utf8').catch((error: NodeJS.ErrnoException) => {
    const advice = 'start one with `seckill up`, or name another with --data or --url';
    const isAbsent = error.code === 'ENOENT';
    throw new Error(
      isAbsent ? `no cluster is running in ${dataFolder}: ${advice}` : `cannot read ${path} (${error.code})`,
      { cause: error },
    );
  });
  try {
    return clusterFile.parse(JSON.parse(text));
  } catch {
    // The parser's own message would quote the file, secrets and all.
    throw new Error(`${path} is damaged: start \`seckill up\` again to have it rewritten`);
  }
}
