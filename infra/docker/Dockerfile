FROM node:20-bookworm-slim AS packages
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund

FROM packages AS runtime-packages
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM packages AS build
COPY . .
# Files keep the modes of the checkout, which may be private.
RUN npm run build && chmod -R a+rX dist package.json

FROM node:20-bookworm-slim
ENV NODE_ENV=production
WORKDIR /app
# A new volume takes the owner of the folder on which it is first mounted.
RUN cd /var/lib && install -d -o node -g node seckill/secrets seckill/redis seckill/nginx seckill/postgres
COPY --from=runtime-packages /app/node_modules node_modules
COPY --from=build /app/package.json ./
COPY --from=build /app/dist dist
USER node
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve"]
