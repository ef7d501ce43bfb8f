const maxExamples = 5;

/** What a checker counted, with the first few cases in words. */
export class Finding {
  count = 0;
  readonly evidence: string[] = [];

  add(detail: string, count = 1): void {
    this.count += count;
    if (this.evidence.length < maxExamples) this.evidence.push(detail);
  }
}
