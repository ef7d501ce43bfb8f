import { ESLint } from 'eslint';
import t from 'tap';
import tseslint from 'typescript-eslint';

const eslint = new ESLint({ overrideConfig: tseslint.configs.disableTypeChecked });

async function isRefused(filePath, text) {
  const [{ messages }] = await eslint.lintText(text, { filePath });
  return messages.some(({ ruleId }) => ruleId?.startsWith('no-restricted-'));
}

t.test('the linter holds imports to one direction', async (t) => {
  const cases = [
    ['services/locks/x.ts', '../seckill/errors.js', true],
    ['services/seckill/store/x.ts', '../../../infra/cluster.js', true],
    ['services/order-sink/x.ts', '../seckill/errors.js', true],
    ['infra/native/x.ts', '../../loadtest/names.js', true],
    ['loadtest/load/x.ts', '../../services/seckill/errors.js', true],
    ['loadtest/bench/x.ts', '../../cli/main.js', true],
    ['services/seckill/x.ts', '../locks/index.js', false],
    ['loadtest/x.ts', '../infra/cluster.js', false],
    ['loadtest/bench/x.ts', '../../services/seckill/errors.js', false],
  ];
  for (const [file, target, refused] of cases) {
    for (const text of [`import '${target}';`, `await import('${target}');`])
      t.equal(await isRefused(file, text), refused, `${file}: ${text}`);
  }
});
