/**
 * Lets a command finish its work whatever becomes of its output. A reader that has seen enough, as `| head` has, changes
 * nothing. Any other failure, such as a full disk, makes the command fail at its end.
 */
export function outlastOutput(): void {
  let failure: Error | undefined;
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') failure ??= error;
  });
  process.once('exit', (code) => {
    if (!failure || code === 2) return;
    console.error(`seckill: cannot write the output: ${failure.message}`);
    process.exitCode = 2;
  });
}
