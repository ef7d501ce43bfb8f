import { parse as parseForm } from 'node:querystring';
import { Ajv, type ErrorObject } from 'ajv';
import { parse as parsePlainQuery } from 'fast-querystring';
import type { FastifyInstance } from 'fastify';
import { parse as parseLosslessly } from 'lossless-json';
import { ApiError } from '../errors.js';
import { didYouMean } from '../spelling.js';
import { parseTime } from './fields.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/**
 * curl sends a query's UTF-8 as it was typed, and Node reads those bytes as Latin-1. What is not UTF-8 at all becomes
 * U+FFFD, which no field accepts. Either way, one buyer cannot turn into two.
 */
export function parseQuery(query: string): Record<string, unknown> {
  return /[%\x80-\xff]/.test(query) ? parseForm(query.replace(/[\x80-\xff]/g, escapeByte)) : parsePlainQuery(query);
}

const escapeByte = (byte: string): string => `%${byte.charCodeAt(0).toString(16)}`;

/** Reads and checks input strictly. Left to itself, Fastify would coerce types and drop unknown fields. */
export function useStrictInput(app: FastifyInstance): void {
  const formats = { instant: (text: string) => !Number.isNaN(parseTime(text)) };
  const ajv = new Ajv({ verbose: true, allowUnionTypes: true, validateSchema: false, meta: false, formats });
  app.setValidatorCompiler(({ schema, httpPart }) => {
    const validate = ajv.compile(schema);
    // A body that is left out is one with no fields.
    return (input: unknown) => validate(input ?? {}) || { error: explain(validate.errors![0]!, httpPart!) };
  });

  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (request, body: Buffer, done) => {
    try {
      done(null, parseBody(body, request.headers['content-type']));
    } catch (error) {
      done(new ApiError('invalid_request', `The body must be JSON or a form, in UTF-8: ${(error as Error).message}`));
    }
  });
}

function parseBody(body: Buffer, contentType = ''): unknown {
  const text = utf8.decode(body).trim();
  if (text === '') return undefined;
  // `curl -d` calls its body a form, whatever it holds.
  const isForm = /^application\/x-www-form-urlencoded/i.test(contentType) && !text.startsWith('{');
  if (isForm) return parseForm(text);
  const value: unknown = JSON.parse(text);
  // Of a name that is given twice, `JSON.parse` silently keeps the last value. This throws.
  parseLosslessly(text);
  return value;
}

function explain(
  { instancePath, keyword, params, parentSchema, data, propertyName }: ErrorObject,
  part: string,
): ApiError {
  const path = instancePath.split('/').slice(1);
  const fieldNamed = (last: unknown): string => [...path, String(last).slice(0, 80)].join('.');
  const field = path.join('.') || `The ${part}`;
  let message = `${field} must be ${parentSchema?.description}.`;
  if (keyword === 'required') {
    message = `${fieldNamed(params.missingProperty)} is required.`;
  } else if (keyword === 'additionalProperties') {
    const given = String(params.additionalProperty).slice(0, 80);
    message = `${fieldNamed(given)} is not a known field.${didYouMean(given, Object.keys(parentSchema?.properties as object))}`;
  } else if (propertyName !== undefined) {
    message = `Each name in ${field} must be ${parentSchema?.description}, unlike "${propertyName.slice(0, 80)}".`;
  } else if (keyword === 'type' && typeof data === 'string' && path.length > 0) {
    message = `${field} must be ${parentSchema?.description}, not a string.`;
  } else if (Array.isArray(data) && path.length > 0) {
    message = `${field} must be given once, as ${parentSchema?.description}.`;
  }
  return new ApiError('invalid_request', message);
}
