const statusPattern = /^[1-5](\d\d|\dx|xx)$/i;

/** Reads `--won`: statuses such as `2xx` or `200,201`, or else text that only a winner's body has. */
export function parseWon(won: string): (status: number, body: string) => boolean {
  const statuses = won.split(',').map((each) => each.trim());
  if (statuses.every((each) => statusPattern.test(each))) {
    const pattern = new RegExp(`^(${statuses.join('|').replace(/x/gi, '\\d')})$`);
    return (status) => pattern.test(String(status));
  }
  const text = won.replace(/^(body|text):/, '');
  if (text.trim() === '') throw new Error('--won needs a status such as 2xx, or some text from the body of a win');
  return (_status, body) => body.includes(text);
}
