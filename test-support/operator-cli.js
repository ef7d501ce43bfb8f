import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { inheritedEnv } from '#dist/infra/replica-settings.js';

export const cliPath = fileURLToPath(import.meta.resolve('#dist/cli/main.js'));

export const cleanEnv = inheritedEnv();

export const settingsOf = ({ url, operatorToken }) => ({ SECKILL_URL: url, SECKILL_OPERATOR_TOKEN: operatorToken });

/** Runs `seckill`, and resolves whatever its exit code. */
export const seckill = (args, { env, ...options } = {}) =>
  execa(process.execPath, [cliPath, ...args], {
    reject: false,
    extendEnv: false,
    env: { ...cleanEnv, ...env },
    ...options,
  });

/** Runs `script` in bash with pipefail, where "$@" is `seckill` with `args`. */
export const inShell = (script, args, env) =>
  execa('bash', ['-o', 'pipefail', '-c', script, '-', process.execPath, cliPath, ...args], {
    reject: false,
    extendEnv: false,
    env: { ...cleanEnv, ...env },
  });
