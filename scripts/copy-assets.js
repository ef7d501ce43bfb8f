// tsc emits only JavaScript. Lua, configuration and pages are read from beside the module that uses them.
import { chmodSync, cpSync } from 'node:fs';
import { basename } from 'node:path';

const isAsset = (path) => basename(path) !== 'test' && !path.endsWith('.ts');

for (const part of ['services', 'nginx', 'infra', 'loadtest']) {
  cpSync(part, `dist/${part}`, { recursive: true, filter: isAsset });
}
chmodSync('dist/cli/main.js', 0o755);
