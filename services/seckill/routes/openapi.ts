import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import type { FastifyInstance } from 'fastify';

/** Describes the routes that are added after it, from their schemas. */
export async function addOpenApi(app: FastifyInstance): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'Seckill',
        version: '1',
        description: 'Sells a limited stock to a crowd, and never more than there is.',
      },
      components: {
        securitySchemes: {
          operator: { type: 'http', scheme: 'bearer', description: 'SECKILL_OPERATOR_TOKEN' },
          buyer: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT', description: 'A JWT with `sub` and `exp`' },
        },
      },
    },
  });
  await app.register(swaggerUi, { routePrefix: '/docs', theme: { title: 'Seckill API' } });
  app.get('/openapi.json', { schema: { hide: true } }, () => app.swagger());
}
