import type { Socket } from 'node:net';
import type { FastifyError, FastifyReply } from 'fastify';
import { ApiError, codes, refusal, type Refusal } from '../errors.js';
import { limits } from '../limits.js';
import { sendJson } from './send.js';

/** A rush is refused with the same few objects, over and over. */
const serialised = new WeakMap<Refusal, string>();

export function sendRefusal(reply: FastifyReply, answer: Refusal, status: number = codes[answer.code].status): void {
  let json = serialised.get(answer);
  if (!json) serialised.set(answer, (json = JSON.stringify(answer, ['code', 'message', 'orderId'])));
  if (status === 503) reply.raw.setHeader('retry-after', '1');
  if (status === 401) reply.raw.setHeader('www-authenticate', 'Bearer');
  if (status === 405) reply.raw.setHeader('allow', 'GET, POST');
  sendJson(reply, status, json);
}

/** Answers whatever was thrown, and says which code it chose. The detail of a fault goes to the log alone. */
export function sendError(reply: FastifyReply, error: unknown, logFault: (error: unknown) => void): string {
  const { code, statusCode = 500, message } = error as FastifyError;
  let answer = refusal('internal_error');
  let status: number | undefined;
  if (error instanceof ApiError) {
    answer = error;
  } else if (code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    answer = refusal('invalid_request', `The body must be at most ${limits.bodyBytes} bytes.`);
    status = 413;
  } else if (statusCode < 500) {
    answer = refusal('invalid_request', message);
  }
  if (codes[answer.code].status >= 500) logFault(error);
  sendRefusal(reply, answer, status);
  return answer.code;
}

/** Answers what Node's parser refuses, before there is a request. In newer versions of Node, that includes raw UTF-8 in a URL. */
export function refuseMalformed({ code }: { code: string }, socket: Socket): void {
  // Stray bytes may follow a request that is under way, whose caller must not be told that it bought nothing.
  const owesReply = (socket as { _httpMessage?: object })._httpMessage;
  if (owesReply || !code?.startsWith('HPE_') || !socket.writable) return void socket.destroy();
  const json = JSON.stringify(
    refusal('invalid_request', 'This is not valid HTTP. Is everything in the URL percent-encoded?'),
  );
  const head = `HTTP/1.1 400 Bad Request\r\ncontent-type: application/json\r\ncontent-length: ${json.length}\r\nconnection: close`;
  socket.end(`${head}\r\n\r\n${json}`, () => socket.destroy());
}
