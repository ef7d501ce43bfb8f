import { createReadStream } from 'node:fs';
import { type RuleFlags, rulesOf } from './flags.js';

/** Well past the API's limit, so that the API is the one to name it. */
const MAX_FILE_BYTES = 64 * 1024;

export interface CreateFlags extends RuleFlags {
  file?: string;
  stock?: number;
  variant?: Record<string, number>;
  strategy?: string;
  open?: true;
  holdSeconds?: number;
  workMs?: number;
  leaseMs?: number;
  retryMs?: number;
  segments?: number;
}

/** The body of `PUT /sales/:id`. A file goes byte for byte, so that it means the same here as it does to curl. */
export async function newSaleBody(flags: CreateFlags): Promise<string | Buffer> {
  if (flags.file !== undefined) return readStart(flags.file);
  const { stock, variant: variants, strategy, open, holdSeconds, workMs, leaseMs, retryMs, segments } = flags;
  if ((stock === undefined) === (variants === undefined)) throw new Error('give one of --stock, --variant and --file');
  const lab = { workMs, leaseMs, retryMs, segments };
  const isLab = Object.values(lab).some((value) => value !== undefined);
  return JSON.stringify({ stock, variants, strategy, open, holdSeconds, ...rulesOf(flags), ...(isLab && { lab }) });
}

async function readStart(file: string): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      bytes = Buffer.concat([bytes, chunk as Buffer]);
      if (bytes.length > MAX_FILE_BYTES) break;
    }
  } catch (cause) {
    throw new Error(`cannot read --file ${file}: ${(cause as Error).message}`, { cause });
  }
  return bytes;
}
