import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A new folder with mode 0700, removed after the test's later teardowns have run. */
export function tempFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), 'seckill-test-'));
  t.teardown(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
