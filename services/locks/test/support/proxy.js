import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Stands between a client and a real Redis on loopback, to delay or lose what passes. */
export async function startProxy(redisPort) {
  const links = new Set();
  let refusing = false;
  let trap;
  let lastScript;

  const server = createServer({ noDelay: true }, (client) => {
    if (refusing) return client.destroy();
    const redis = connect({ host: '127.0.0.1', port: redisPort, noDelay: true });
    const link = { client, redis, subscribes: false };
    links.add(link);
    for (const socket of [client, redis]) socket.on('error', () => {}).on('close', () => cut(link));

    client.on('data', (data) => {
      const text = data.toString();
      link.subscribes ||= text.includes('subscribe');
      proxy.scripts += text.match(/^evalsha\r$/gm)?.length ?? 0;
      if (text.includes('eval')) lastScript = data;
      if (!trap?.pattern.test(text)) return redis.write(data);
      const { spring } = trap;
      trap = undefined;
      spring(link, data);
    });
    redis.on('data', (data) => (link.intercept ? link.intercept(data) : client.write(data)));
  });

  function cut(link) {
    link.client.destroy();
    link.redis.destroy();
    links.delete(link);
  }

  const onNext = (pattern, spring) =>
    new Promise((resolve) => (trap = { pattern, spring: (link, data) => spring(link, data, resolve) }));

  /** Lets the next script run, and gives its reply to `intercept`. A NOSCRIPT passes, as the script has not run. */
  const onNextReply = (intercept) =>
    onNext(/eval/, (link, request, resolve) => {
      link.intercept = (data) => (data.includes('NOSCRIPT') ? link.client.write(data) : intercept(link, data, resolve));
      link.redis.write(request);
    });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    port: server.address().port,
    /** How many scripts the client has sent. */
    scripts: 0,
    /** Resolves, once the next script has run, with the function that delivers its reply, and those behind it. */
    delayReply() {
      const held = [];
      return onNextReply((link, data, resolve) => {
        held.push(data);
        resolve(({ firstOnly = false } = {}) => {
          if (firstOnly) return link.client.write(held.shift());
          link.intercept = undefined;
          link.client.write(Buffer.concat(held));
        });
      });
    },
    /** Cuts the connection after the next script has run and before its reply, and stays down until `restore`. */
    loseReply: () =>
      onNextReply((link, _, resolve) => {
        refusing = true;
        cut(link);
        resolve();
      }),
    /** Resolves, once the client has sent a SUBSCRIBE, with the function that passes it on. */
    delaySubscribe: () => onNext(/\nsubscribe/, (link, data, resolve) => resolve(() => link.redis.write(data))),
    /** Cuts connections, and refuses new ones until `restore`. */
    cutOff({ subscriberOnly = false } = {}) {
      refusing = true;
      for (const link of links) if (link.subscribes || !subscriberOnly) cut(link);
    },
    /** Keeps the subscriber's socket open, and passes nothing back to it. */
    muteSubscriber() {
      for (const link of links) if (link.subscribes) link.intercept = () => {};
    },
    /** The last script as its arguments, for a test to deliver a stray copy of it later. */
    lastScript: () =>
      lastScript
        .toString()
        .trimEnd()
        .split('\r\n')
        .filter((_, index) => index % 2 === 0)
        .slice(1),
    restore: () => (refusing = false),
    connections: () => links.size,
    close() {
      proxy.cutOff();
      server.close();
    },
  };
  return proxy;
}
