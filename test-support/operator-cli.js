import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const cliPath = fileURLToPath(import.meta.resolve('#dist/cli/main.js'));

/** The environment, without the settings that the caller's shell may hold for some other cluster. */
export const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('SECKILL_')),
);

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
