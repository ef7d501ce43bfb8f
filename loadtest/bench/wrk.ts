import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { findProgram } from '../../infra/native/programs.js';

export interface Purchases {
  path: string;
  /** Requests go in turn to the sales `<sale>0` to `<sale><sales - 1>`. */
  sale: string;
  sales: number;
  withKeys: boolean;
  tokenFile?: string;
  connections: number;
  seconds: number;
}

export interface WrkResult {
  answered: number;
  /** Answers from 400 up. */
  refused: number;
  /** Requests with no answer. */
  failed: number;
  seconds: number;
  p99Ms: number;
}

const script = fileURLToPath(new URL('./purchases.lua', import.meta.url));
let buyersUsed = 0;

/** One thread is enough: wrk spends less on a request than nginx does. */
export async function runWrk(url: string, load: Purchases): Promise<WrkResult> {
  const flags = ['-t1', `-c${load.connections}`, `-d${load.seconds}s`, '--timeout=10s', '-s', script, url];
  const given = [load.path, load.sale, load.sales, buyersUsed, load.withKeys ? 'keys' : '-', load.tokenFile ?? '-'];
  const { stdout } = await execa(findProgram('wrk', 'wrk'), [...flags, '--', ...given.map(String)]);
  const result = JSON.parse(stdout.split('\n').at(-1)!) as WrkResult;
  buyersUsed = (buyersUsed + result.answered + 2 * load.connections) % 900_000_000;
  return result;
}
