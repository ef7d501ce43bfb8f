import { randomUUID } from 'node:crypto';
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { unescape } from 'node:querystring';

export interface Target {
  url: string;
  method?: string;
  /** Each as `Name: value`. */
  headers?: string[];
  body?: string;
}

export interface Filled {
  method: string;
  path: string;
  headers: string[];
  body?: string;
}

/** A URL's parser escapes the braces in a path, so both spellings are placeholders. */
const placeholder = /(?:\{\{|%7B%7B)(?:\s|%20)*([\w.-]+)(?:\s|%20)*(?:\}\}|%7D%7D)/gi;

/** They come with a request copied from a browser. Each body has its own length, and `--won` reads a reply as it comes. */
const DROPPED_HEADERS = ['content-length', 'accept-encoding'];

/** The user's request, checked once and then filled in for each buyer. */
export class Template {
  readonly url: URL;
  readonly method: string;
  readonly #headers: [string, string][];
  readonly #body?: string;
  /** Buyers are numbers, which fit a JSON string or number alike, and are new in each run. Nine digits fit an int32. */
  readonly #firstBuyer = 100_000_000 + Math.floor(Math.random() * 800_000_000);

  constructor({ url, method, headers = [], body }: Target) {
    this.url = parseUrl(url);
    this.method = (method ?? 'POST').toUpperCase();
    if (!/^[A-Z]+$/.test(this.method)) throw new Error(`--method ${JSON.stringify(method)} is not an HTTP method`);
    this.#headers = headers.map(parseHeader).filter(([name]) => !DROPPED_HEADERS.includes(name.toLowerCase()));
    if (body?.startsWith('@')) throw new Error('--body takes the text itself: write --body "$(cat FILE)"');
    this.#body = body;
    if (body !== undefined)
      this.#offer('content-type', /^\s*[[{]/.test(body) ? 'application/json' : 'application/x-www-form-urlencoded');
    const { username, password } = this.url;
    if (username)
      this.#offer('authorization', `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}`);
    this.fill(0);
  }

  /** The host and path. A report is made to be shared, and the rest of a request may hold secrets. */
  get name(): string {
    return this.url.host + this.url.pathname.replace(placeholder, '{{$1}}');
  }

  /** The arguments that describe this request, with each value that may be secret left out. */
  withoutSecrets(): string[] {
    return [
      `${this.url.protocol}//${this.name}${this.url.search && '?…'}`,
      ...['--method', this.method],
      ...this.#headers.flatMap(([name]) => ['--header', `${name}: …`]),
      ...(this.#body === undefined ? [] : ['--body', '…']),
    ];
  }

  fill(index: number): Filled {
    const values = new Map([
      ['buyer', String(this.#firstBuyer + index)],
      ['key', randomUUID()],
    ]);
    const fill = (text: string) =>
      text.replace(placeholder, (_match, name: string) => {
        const value = values.get(name.toLowerCase());
        if (!value) throw new Error(`unknown placeholder {{${name}}}: there are {{buyer}} and {{key}}`);
        return value;
      });
    return {
      method: this.method,
      path: fill(this.url.pathname + this.url.search),
      headers: this.#headers.flatMap(([name, value]) => [name, fill(value)]),
      body: this.#body && fill(this.#body),
    };
  }

  #offer(name: string, value: string): void {
    if (!this.#headers.some(([given]) => given.toLowerCase() === name)) this.#headers.push([name, value]);
  }
}

function parseUrl(text: string): URL {
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new Error(`${JSON.stringify(text)} is not an http or https URL`);
}

function parseHeader(header: string): [string, string] {
  const [, name = '', value = ''] = /^\s*([^:]*?)\s*:\s*(.*?)\s*$/s.exec(header) ?? [];
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
  } catch (cause) {
    throw new Error(`a --header must be one line of the form 'Name: value'${name && `, and ${name} is not`}`, {
      cause,
    });
  }
  return [name, value];
}
