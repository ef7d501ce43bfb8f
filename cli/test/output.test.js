import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { inShell, seckill } from '../../test-support/operator-cli.js';
import { serve } from '../../test-support/serve.js';

t.test('a reader that has left changes neither the exit code nor the report', async (t) => {
  t.has(await inShell('"$@" | true', ['--help']), { exitCode: 0, stderr: '' });
  let stock = 10;
  const url = await serve(t, (_request, response) => response.writeHead(stock-- > 0 ? 201 : 409).end());
  const out = t.testdir();
  t.has(await inShell('"$@" 2>&1 | true', ['probe', url.href, '--stock', '10', '--out', out]), { exitCode: 0 });
  t.ok(existsSync(join(out, 'report.html')));
});

t.test('output that cannot be written is an error', { skip: !existsSync('/dev/full') }, async (t) => {
  t.match(await inShell('"$@" >/dev/full', ['--help']), {
    exitCode: 2,
    stderr: /^seckill: cannot write the output.*$/,
  });
});

t.test("--version is the package's", async (t) => {
  t.equal((await seckill(['--version'])).stdout, JSON.parse(readFileSync('package.json')).version);
});
