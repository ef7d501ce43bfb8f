type Range = [lowest: number, highest: number];

function rangeOf(statuses: string): Range | undefined {
  const [, from, to = from] = /^([1-5](?:\d\d|\dx|xx))(?: *- *([1-5]\d\d))?$/i.exec(statuses.trim()) ?? [];
  return from ? [Number(from.replace(/x/gi, '0')), Number(to!.replace(/x/gi, '9'))] : undefined;
}

/** Reads `--won`: statuses such as `2xx`, `200,201` or `200-299`, or else text that only a winner's body has. */
export function parseWon(won: string): (status: number, body: string) => boolean {
  const ranges = won.split(',').map(rangeOf);
  if (ranges.every((range) => range !== undefined)) {
    return (status) => ranges.some(([lowest, highest]) => lowest <= status && status <= highest);
  }
  const text = won.replace(/^(body|text):/, '');
  if (text.trim() === '') throw new Error('--won needs a status such as 2xx, or some text from the body of a win');
  return (_status, body) => body.includes(text);
}
