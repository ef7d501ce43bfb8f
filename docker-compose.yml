# The cluster on 127.0.0.1:8080. Its settings are in docs/docker.md.

# Unlike Docker's default, this driver rotates its files.
x-logging: &logging { driver: local }

x-app: &app
  image: ${SECKILL_IMAGE:-seckill}
  pull_policy: never
  logging: *logging
  init: true
  entrypoint: [node, --import, /app/dist/infra/docker/environment.js, /app/dist/cli/main.js]
  volumes: ['secrets:/var/lib/seckill/secrets:ro']

x-build: &build
  context: .
  dockerfile: infra/docker/Dockerfile

# Any that is left empty is generated.
x-secrets: &secrets
  SECKILL_OPERATOR_TOKEN: ${SECKILL_OPERATOR_TOKEN:-}
  SECKILL_BUYER_SECRET: ${SECKILL_BUYER_SECRET:-}
  SECKILL_REDIS_PASSWORD: ${SECKILL_REDIS_PASSWORD:-}

x-after-setup: &after-setup
  setup: { condition: service_completed_successfully }

x-redis: &redis
  image: redis:7.0-bookworm
  user: redis
  logging: *logging
  init: true
  restart: unless-stopped
  entrypoint: [sh, /etc/seckill/in-container.sh]
  # So that a new password makes a new container.
  environment: &redis-password { SECKILL_REDIS_PASSWORD: '${SECKILL_REDIS_PASSWORD:-}' }
  depends_on: *after-setup
  healthcheck: { test: [CMD, sh, /etc/seckill/in-container.sh, health], interval: 3s, start_period: 10m }

x-lock-node: &lock-node
  <<: *redis
  command: [start-node.sh, lock]
  volumes: ['redis-setup:/etc/seckill:ro']
  tmpfs: [/data]

services:
  # Generates the secrets, and writes the configuration of nginx and Redis.
  setup:
    image: ${SECKILL_IMAGE:-seckill}
    build: *build
    entrypoint: [node, /app/dist/infra/docker/setup.js]
    environment:
      <<: *secrets
      SECKILL_RATE_LIMIT: ${SECKILL_RATE_LIMIT:-}
      SECKILL_TRUSTED_PROXIES: ${SECKILL_TRUSTED_PROXIES:-}
      SECKILL_CORS_ORIGINS: ${SECKILL_CORS_ORIGINS:-}
    volumes:
      - secrets:/var/lib/seckill/secrets
      - redis-setup:/var/lib/seckill/redis
      - nginx-setup:/var/lib/seckill/nginx
      - postgres-setup:/var/lib/seckill/postgres

  data-1:
    <<: *redis
    command: [start-node.sh, data]
    volumes: ['redis-setup:/etc/seckill', 'data-1:/data']

  # Each has a port of its own. Containers that restart together can swap addresses, and a connection that was under
  # way must then be refused, not served by the wrong Redis.
  lock-1: { <<: *lock-node, environment: { <<: *redis-password, PORT: 6381 } }
  lock-2: { <<: *lock-node, environment: { <<: *redis-password, PORT: 6382 } }
  lock-3: { <<: *lock-node, environment: { <<: *redis-password, PORT: 6383 } }

  replica:
    <<: *app
    command: [serve]
    restart: unless-stopped
    deploy:
      replicas: ${SECKILL_REPLICAS:-2}
    environment:
      <<: *secrets
      SECKILL_HOST: 0.0.0.0
      SECKILL_PORT: 3000
      SECKILL_LOG_LEVEL: ${SECKILL_LOG_LEVEL:-}
      SECKILL_JWKS_URL: ${SECKILL_JWKS_URL:-}
      SECKILL_JWT_ISSUER: ${SECKILL_JWT_ISSUER:-}
      SECKILL_JWT_AUDIENCE: ${SECKILL_JWT_AUDIENCE:-}
      REDIS_ADDRESSES: data-1:6379
      LOCK_ADDRESSES: lock-1:6381 lock-2:6382 lock-3:6383
      PROFILES: ${COMPOSE_PROFILES:-}
    depends_on:
      data-1: { condition: service_healthy }
      lock-1: { condition: service_started }
      lock-2: { condition: service_started }
      lock-3: { condition: service_started }
    healthcheck:
      test:
        - CMD
        - bash
        - -c
        - exec 3<>/dev/tcp/127.0.0.1/3000 && printf 'GET /readyz HTTP/1.0\r\n\r\n' >&3 && grep -q '^HTTP/1.1 200' <&3
      interval: 5s
      timeout: 3s
      start_period: 1m

  # Waits for a replica, and makes the demo sales that are absent.
  demo:
    <<: *app
    entrypoint: [node, /app/dist/infra/docker/demo.js]
    environment:
      <<: *secrets
      SECKILL_DEMO: ${SECKILL_DEMO:-true}
    depends_on: [replica]

  nginx:
    image: nginx:1.22
    logging: *logging
    entrypoint: [sh, /etc/seckill/run-nginx.sh]
    restart: unless-stopped
    ports: ['${SECKILL_HOST:-127.0.0.1}:${SECKILL_PORT:-8080}:8080']
    volumes: ['nginx-setup:/etc/seckill:ro']
    depends_on:
      demo: { condition: service_completed_successfully }
    healthcheck: { test: [CMD, curl, -fsS, 'http://127.0.0.1:8080/healthz'], interval: 5s, timeout: 3s }

  # The command line: docker compose run --rm seckill sale list
  seckill:
    <<: *app
    build: *build
    profiles: [cli]
    command: [--help]
    environment:
      <<: *secrets
      SECKILL_URL: http://nginx:8080

  zookeeper:
    image: zookeeper:3.8
    logging: *logging
    profiles: [zookeeper]
    restart: unless-stopped
    environment:
      # A session's time-out is a sale's lease. It expires on a tick, and cannot be shorter than two.
      ZOO_TICK_TIME: 50
      ZOO_CFG_EXTRA: maxSessionTimeout=600000
      ZOO_MAX_CLIENT_CNXNS: 0
      ZOO_ADMINSERVER_ENABLED: 'false'
      ZOO_AUTOPURGE_PURGEINTERVAL: 1
    volumes: ['zookeeper-data:/data', 'zookeeper-log:/datalog']
    healthcheck:
      test: [CMD, bash, -c, 'exec 3<>/dev/tcp/127.0.0.1/2181 && printf srvr >&3 && grep -q ^Mode <&3']
      interval: 5s
      timeout: 3s
      start_period: 1m

  postgres:
    image: postgres:15-bookworm
    logging: *logging
    profiles: [postgres]
    restart: unless-stopped
    environment:
      POSTGRES_USER: seckill
      POSTGRES_DB: postgres
      POSTGRES_PASSWORD_FILE: /etc/seckill/password
    volumes: ['postgres-setup:/etc/seckill:ro', 'postgres-data:/var/lib/postgresql/data']
    depends_on: *after-setup
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, seckill, -d, postgres], interval: 3s, start_period: 5m }

  sink:
    <<: *app
    profiles: [postgres]
    command: [sink]
    restart: unless-stopped
    environment:
      <<: *secrets
      SECKILL_URL: http://nginx:8080
      SECKILL_SINK_METRICS_HOST: 0.0.0.0
      SECKILL_SINK_METRICS_PORT: 9464
      PROFILES: postgres
    depends_on:
      postgres: { condition: service_healthy }
      nginx: { condition: service_started }

volumes:
  secrets:
  redis-setup:
  nginx-setup:
  postgres-setup:
  data-1:
  postgres-data:
  zookeeper-data:
  zookeeper-log:
