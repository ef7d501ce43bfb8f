// Fuzzes every route from the OpenAPI document, and holds each reply to the schema that the document gives for it.
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import t from 'tap';
import { secrets, useRedis, useReplica } from './support.js';

const seed = Number(process.env.SEED ?? 1);
const api = await useReplica(t, (await useRedis(t)).env);
const { body: openapi } = await api.call('GET', '/openapi.json');
const ajv = addFormats(new Ajv({ allowUnionTypes: true }));

const SALES = {
  plain: { stock: 50, strategy: 'atomic' },
  sized: { variants: { S: 50, M: 50 }, strategy: 'optimistic', holdSeconds: 600, limitPerBuyer: 3, lab: {} },
};
const operations = Object.entries(openapi.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })),
);

const junk = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.string({ unit: 'binary' }),
  fc.constantFrom('', '__proto__', '\0', 1e21, -0.5),
);
const mostly = (usual, rare) => fc.oneof({ weight: 9, arbitrary: usual }, rare);

/** Mostly values that the schema allows, since they reach furthest. */
function valuesOf(schema, name, known) {
  const [type] = [schema.type].flat();
  if (known[name]) return fc.constantFrom(...known[name]);
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (type === 'boolean') return fc.boolean();
  if (type === 'integer') return fc.constantFrom(schema.minimum, schema.maximum, Math.max(schema.minimum, 60));
  if (schema.format)
    return fc.date({ noInvalidDate: true, min: new Date(0), max: new Date(4e12) }).map((date) => date.toISOString());
  if (type === 'string') return fc.oneof(fc.constantFrom('1', '2'), fc.string({ unit: 'grapheme', minLength: 1 }));
  if (!schema.properties) return fc.dictionary(fc.constantFrom('S', 'constructor'), fc.nat(9));
  const fields = Object.entries(schema.properties).map(([field, inner]) => [
    field,
    mostly(valuesOf(inner, field, known), junk),
  ]);
  return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] });
}

function callsOf({ parameters = [], requestBody }, known) {
  const inPlace = (place) => {
    const here = parameters.filter((parameter) => parameter.in === place);
    const properties = Object.fromEntries(here.map(({ name, schema }) => [name, schema]));
    return valuesOf(
      { type: 'object', properties, required: here.filter(({ required }) => required).map(({ name }) => name) },
      '',
      known,
    );
  };
  const bodySchema = requestBody?.content['application/json'].schema;
  return fc.record({
    params: inPlace('path'),
    query: inPlace('query'),
    key: fc.constantFrom(undefined, 'a', 'b', 'a b'),
    token: mostly(fc.constant(secrets.operatorToken), fc.constantFrom(undefined, 'junk', api.tokenFor('1'))),
    body: bodySchema
      ? fc.option(mostly(valuesOf(bodySchema, '', known), junk).map(JSON.stringify), { nil: undefined, freq: 3 })
      : fc.constant(undefined),
  });
}

const asText = (value) =>
  encodeURIComponent((typeof value === 'string' ? value : JSON.stringify(value)).toWellFormed());
const counters = () =>
  Promise.all(Object.keys(SALES).map(async (id) => ({ ...(await api.stock(id)), state: undefined })));

t.test('the document names every public route, and its page needs no other host', async (t) => {
  t.strictSame(Object.keys(openapi.paths).sort(), [
    ...['/healthz', '/kill', '/readyz', '/sales', '/sales/{id}'],
    ...['audit', 'events', 'orders', 'orders/{orderId}'].map((rest) => `/sales/{id}/${rest}`),
    ...['cancel', 'confirm', 'extend'].map((verb) => `/sales/{id}/orders/{orderId}/${verb}`),
    ...['/sales/{id}/restock', '/stock', '/strategies'],
  ]);
  const page = await api.call('GET', '/docs');
  t.equal(page.status, 200);
  t.notMatch(page.body, /(src|href)="(https?:)?\/\//);
});

for (const operation of operations) {
  const { method, path, responses } = operation;
  t.test(
    `${method} ${path} answers by its schema, never fails, and changes no stock when it refuses (seed ${seed})`,
    async (t) => {
      for (const [id, settings] of Object.entries(SALES)) {
        await api.operate('DELETE', `/sales/${id}?force=true`);
        await api.sale(settings, id);
      }
      const orderId = [];
      for (const buyer of ['1', '2']) orderId.push((await api.buy('sized', { buyer, variant: 'S' })).body.orderId);
      const id = method === 'PUT' ? ['plain', 'new-1', 'new-2', 'new-3'] : Object.keys(SALES);
      const known = {
        id,
        orderId,
        quantity: path === '/kill' ? ['1', '2'] : undefined,
        variant: ['S', 'M'],
        strategy: ['none', 'atomic'],
        cursor: ['', orderId[0]],
      };

      const statuses = new Set();
      const faults = [];
      let before = await counters();
      for (const { params, query, ...options } of fc.sample(callsOf(operation, known), {
        seed,
        numRuns: operation.parameters ? 120 : 3,
      })) {
        const search = Object.entries(query).map(([name, value]) => `${name}=${asText(value)}`);
        const url = `${path.replace(/\{(\w+)\}/g, (_, name) => asText(params[name]))}?${search.join('&')}`;
        const { status, body } = await api.call(method, url, options);
        const after = await counters();
        const schema = (responses[status] ?? responses.default).content?.['application/json'].schema;
        if (status >= 500) faults.push({ url, options, body });
        if (schema && !ajv.validate(schema, body)) faults.push({ url, body, errors: ajv.errors });
        if (status >= 400 && JSON.stringify(after) !== JSON.stringify(before))
          faults.push({ url, options, before, after });
        statuses.add(status);
        before = after;
      }
      t.strictSame(faults, []);
      t.ok(
        [...statuses].some((status) => status < 300),
        'some calls got through',
      );
    },
  );
}
