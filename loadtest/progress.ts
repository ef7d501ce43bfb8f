import { SingleBar } from 'cli-progress';

export interface Progress {
  /** Says that step `done + 1` of `total` has begun. */
  show(label: string, done: number, total: number): void;
  stop(): void;
}

export const noProgress: Progress = { show() {}, stop() {} };

/** On stderr: a bar in a terminal, and a line every few seconds in a log. */
export function progressBar(): Progress {
  const bar = new SingleBar({
    format: '[{bar}] {value}/{total} {duration_formatted}  {label}',
    barsize: 16,
    clearOnComplete: process.stderr.isTTY,
    // Otherwise the terminal's wrapping is turned off, and Ctrl-C would leave it so.
    linewrap: true,
    noTTYOutput: true,
    notTTYSchedule: 5000,
  });
  return {
    show: (label, done, total) => (bar.isActive ? bar.update(done, { label }) : bar.start(total, done, { label })),
    stop() {
      bar.update(bar.getTotal(), { label: 'done' });
      bar.stop();
    },
  };
}
