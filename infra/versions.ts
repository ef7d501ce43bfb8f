import type { Role } from './cluster.js';

/** The first version number in what a program says of itself. */
export const versionIn = (text: string): string => /\d+(\.\d+)+/.exec(text)?.[0] ?? 'unknown';

/** For each program, the role that runs it and the command that prints its version. */
export const VERSION_COMMANDS: { program: string; role: Role; command: [string, string] }[] = [
  { program: 'nginx', role: 'nginx', command: ['nginx', '-v'] },
  { program: 'redis', role: 'data', command: ['redis-server', '--version'] },
  { program: 'postgres', role: 'postgres', command: ['postgres', '--version'] },
];
