import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const parts = ['cli', 'infra', 'loadtest', 'services', 'seckill', 'locks', 'order-sink'];

/** Imports go one way: files under `folder` may reach into the `allowed` parts and no others. */
function mayImport(folder, allowed) {
  const regex = `^(\\.\\./)+(${parts.filter((part) => !allowed.includes(part)).join('|')})/`;
  const message = `${folder} may import only: ${allowed.join(', ')}.`;
  return {
    files: [`${folder}/**/*.ts`],
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ regex, message }] }],
      'no-restricted-syntax': [
        'error',
        { selector: `ImportExpression[source.value=/${regex.replaceAll('/', '\\x2f')}/]`, message },
      ],
    },
  };
}

export default defineConfig(
  { ignores: ['dist', '.seckill', '.tools', '.tap', 'out'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error', 'prefer-const': 'error' } },
  { files: ['**/*.browser.js'], languageOptions: { globals: globals.browser } },
  {
    files: ['**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  mayImport('infra', ['infra']),
  mayImport('loadtest', ['loadtest', 'infra']),
  mayImport('loadtest/bench', ['loadtest', 'infra', 'services']),
  mayImport('services/locks', ['locks']),
  mayImport('services/order-sink', ['order-sink']),
  mayImport('services/seckill', ['seckill', 'locks']),
);
