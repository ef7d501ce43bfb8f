import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { runTied } from '#dist/infra/native/run-tied.js';
import { tempFolder } from '../../test-support/temp-folder.js';

t.test("a program, which may run as another user, inherits everything but Seckill's secrets", async (t) => {
  t.intercept(process, 'env', { value: { ...process.env, SECKILL_OPERATOR_TOKEN: 'secret', TZ: 'Asia/Tokyo' } });
  const cwd = tempFolder(t);
  await runTied('sh', ['sh', '-c', 'echo "${SECKILL_OPERATOR_TOKEN-unset} $TZ" > seen'], { cwd });
  t.equal(readFileSync(join(cwd, 'seen'), 'utf8'), 'unset Asia/Tokyo\n');
});
