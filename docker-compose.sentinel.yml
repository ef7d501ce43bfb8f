# A primary, two replicas and three sentinels in place of the single Redis:
#   docker compose -f docker-compose.yml -f docker-compose.sentinel.yml up
# They have fixed addresses. A dead container's name stops resolving, and Sentinel stalls on the lookup when it should
# be failing over.

x-members: &members
  SECKILL_REDIS_PASSWORD: ${SECKILL_REDIS_PASSWORD:-}
  DATA_NODES: ${SECKILL_SUBNET:-10.213.0}.11:6379 ${SECKILL_SUBNET:-10.213.0}.12:6379 ${SECKILL_SUBNET:-10.213.0}.13:6379
  SENTINELS: &sentinels ${SECKILL_SUBNET:-10.213.0}.21:6379 ${SECKILL_SUBNET:-10.213.0}.22:6379 ${SECKILL_SUBNET:-10.213.0}.23:6379
  FOUNDED: /etc/seckill/shared/founded

x-member: &member
  image: redis:7.0-bookworm
  user: redis
  logging: { driver: local }
  init: true
  restart: unless-stopped
  entrypoint: [sh, /etc/seckill/in-container.sh]
  environment: *members
  depends_on:
    setup: { condition: service_completed_successfully }
  healthcheck: { test: [CMD, sh, /etc/seckill/in-container.sh, health], interval: 3s, start_period: 10m }

services:
  setup:
    environment: { SECKILL_REDIS_MODE: sentinel }

  replica:
    environment:
      SECKILL_REDIS_MODE: sentinel
      REDIS_ADDRESSES: *sentinels
    depends_on:
      data-2: { condition: service_started }
      data-3: { condition: service_started }
      sentinel-1: { condition: service_started }
      sentinel-2: { condition: service_started }
      sentinel-3: { condition: service_started }

  data-1:
    <<: *member
    command: [join-sentinels.sh]
    volumes: ['redis-setup:/etc/seckill', 'data-1:/data']
    networks: { default: { ipv4_address: '${SECKILL_SUBNET:-10.213.0}.11' } }

  data-2:
    <<: *member
    command: [join-sentinels.sh]
    volumes: ['redis-setup:/etc/seckill', 'data-2:/data']
    networks: { default: { ipv4_address: '${SECKILL_SUBNET:-10.213.0}.12' } }

  data-3:
    <<: *member
    command: [join-sentinels.sh]
    volumes: ['redis-setup:/etc/seckill', 'data-3:/data']
    networks: { default: { ipv4_address: '${SECKILL_SUBNET:-10.213.0}.13' } }

  sentinel-1:
    <<: *member
    command: [start-sentinel.sh]
    volumes: ['redis-setup:/etc/seckill:ro', 'sentinel-1:/data']
    networks: { default: { ipv4_address: '${SECKILL_SUBNET:-10.213.0}.21' } }

  sentinel-2:
    <<: *member
    command: [start-sentinel.sh]
    volumes: ['redis-setup:/etc/seckill:ro', 'sentinel-2:/data']
    networks: { default: { ipv4_address: '${SECKILL_SUBNET:-10.213.0}.22' } }

  sentinel-3:
    <<: *member
    command: [start-sentinel.sh]
    volumes: ['redis-setup:/etc/seckill:ro', 'sentinel-3:/data']
    networks: { default: { ipv4_address: '${SECKILL_SUBNET:-10.213.0}.23' } }

networks:
  default:
    ipam:
      config:
        - subnet: ${SECKILL_SUBNET:-10.213.0}.0/24
          ip_range: ${SECKILL_SUBNET:-10.213.0}.128/25

volumes:
  data-2:
  data-3:
  sentinel-1:
  sentinel-2:
  sentinel-3:
