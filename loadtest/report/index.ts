import { mkdir, mkdtemp, rmdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Report } from '../results.js';
import { renderMarkdown } from './markdown.js';

export { renderMarkdown };
export { renderTerminal } from './terminal.js';

const fileNames = ['report.json', 'report.md', 'report.html'];

/** Call before any load, so that a long run does not end with nowhere to put its report. */
export async function prepareOut(dir: string): Promise<void> {
  try {
    await mkdir(dir, { recursive: true });
    // Only a real write tells: access() says yes to root even where nothing can be created.
    await rmdir(await mkdtemp(join(dir, '.writable-')));
    for (const name of fileNames) {
      const existing = await stat(join(dir, name)).catch(() => undefined);
      if (existing?.isDirectory()) throw new Error(`${name} is a folder`);
    }
  } catch (cause) {
    throw new Error(`cannot write the report to --out ${dir}: ${(cause as Error).message}`, { cause });
  }
}

/** The data goes first, so that it survives a failure to draw it. */
export async function writeReport(report: Report, dir: string): Promise<void> {
  await mkdir(dir, { recursive: true });
  await writeFileAtomic(join(dir, 'report.json'), `${JSON.stringify(report, null, 2)}\n`);
  await writeFileAtomic(join(dir, 'report.md'), renderMarkdown(report));
  // The chart library is slow to load, and a run without --out has no use for it.
  const { renderPage } = await import('./page/index.js');
  await writeFileAtomic(join(dir, 'report.html'), renderPage(report));
}
