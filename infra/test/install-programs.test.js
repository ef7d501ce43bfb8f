import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { tempFolder } from '../../test-support/temp-folder.js';

/** Runs a copy of the script on a system with no package manager, where only `programs` are installed. */
function install(t, names, programs = {}) {
  const folder = tempFolder(t);
  const script = join(folder, 'scripts', 'install-programs.sh');
  cpSync(new URL('../../scripts/install-programs.sh', import.meta.url), script);
  for (const tool of ['dirname', 'grep']) {
    symlinkSync(execFileSync('sh', ['-c', `command -v ${tool}`], { encoding: 'utf8' }).trim(), join(folder, tool));
  }
  for (const [name, says] of Object.entries(programs)) {
    writeFileSync(join(folder, name), `#!/bin/sh\necho '${says}'\n`, { mode: 0o755 });
  }
  const { status, stderr } = spawnSync('/bin/sh', [script, ...names], { env: { PATH: folder }, encoding: 'utf8' });
  return { status, stderr };
}

const redis = (version) => ({ 'redis-server': `Redis server v=${version} sha=0`, 'redis-cli': '' });

t.test('what is installed is used in silence, unless it is too old', async (t) => {
  for (const version of ['7.0.15', '10.2.0']) t.same(install(t, ['redis'], redis(version)), { status: 0, stderr: '' });
  t.match(install(t, ['redis'], redis('6.0.16')).stderr, /older than 7.0/);
});

t.test('with no package manager, one line names all that is missing', async (t) => {
  t.match(install(t, ['redis', 'wrk']), { status: 1, stderr: /^[^\n]*try again: redis wrk\n$/ });
  t.match(install(t, ['mysql']), { status: 1, stderr: /unknown program 'mysql'/ });
});
