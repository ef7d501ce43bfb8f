import { ask } from './admin.js';

export const SLOTS = 16_384;

export interface ClusterNode {
  id: string;
  port: number;
  flags: string[];
  slots: [first: number, last: number][];
}

/** Reads the format that `CLUSTER NODES` and a node's `nodes.conf` share. */
export function parseClusterNodes(text: string): ClusterNode[] {
  const lines = text.split('\n').filter((line) => /^[0-9a-f]{40} /.test(line));
  return lines.map((line) => {
    const [id = '', address = '', flags = '', ...rest] = line.trim().split(' ');
    const ranges = rest.slice(5).filter((range) => !range.startsWith('['));
    return {
      id,
      port: Number(/:(\d+)@/.exec(address)?.[1]),
      flags: flags.split(','),
      slots: ranges.map((range) => [parseInt(range), Number(range.split('-').at(-1))]),
    };
  });
}

/** The cluster as the node at `url` sees it. */
export const clusterNodes = async (url: string): Promise<ClusterNode[]> =>
  parseClusterNodes(await ask(url, 'CLUSTER', 'NODES'));
