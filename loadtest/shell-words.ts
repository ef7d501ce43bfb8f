const quote = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** A command line that a shell would split into `words` again. */
export const shellWords = (words: string[]): string => words.map(quote).join(' ');
