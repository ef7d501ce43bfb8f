import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { zookeeperStatus } from '../probes.js';
import { VERSION_COMMANDS, versionIn } from '../versions.js';
import type { Fleet } from './fleet.js';
import { findProgram } from './programs.js';

export async function readVersions(fleet: Fleet): Promise<Record<string, string>> {
  const versions: Record<string, string> = { node: process.versions.node };
  for (const { program, role, command } of VERSION_COMMANDS) {
    if (fleet.processes(role).length === 0) continue;
    const { stdout, stderr } = await promisify(execFile)(findProgram(program, command[0]), command.slice(1));
    versions[program] = versionIn(stdout + stderr);
  }
  for (const { url } of fleet.processes('zookeeper')) versions.zookeeper = versionIn(await zookeeperStatus(url));
  return versions;
}
