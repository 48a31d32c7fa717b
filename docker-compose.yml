# cp .env.example .env, fill in the values at its top, then: docker compose up -d
# docs/deployment.md describes each part.
name: nightjar

x-credentials:
  - &minio-user ${MINIO_ACCESS_KEY:-nightjar}
  - &redis-password ${NIGHTJAR_REDIS_PASSWORD:-${MINIO_SECRET_KEY:-}}

services:
  nightjar:
    build: .
    restart: unless-stopped
    env_file: .env
    environment:
      TELEGRAM_BOT_TOKEN: ${TELEGRAM_BOT_TOKEN:?set it in .env to the token that @BotFather gives you in Telegram}
      REDIS_URL: redis://redis:6379/0
      NIGHTJAR_REDIS_PASSWORD: *redis-password
      MINIO_ENDPOINT: http://minio:9000
      MINIO_ACCESS_KEY: *minio-user
      MINIO_SECRET_KEY: ${MINIO_SECRET_KEY:?set it in .env to a random password of 8 characters or more, such as the output of openssl rand -hex 24}
      NIGHTJAR_HTTP_ADDR: 0.0.0.0:8080
      NIGHTJAR_DATA_DIR: /data
    ports:
      - ${NIGHTJAR_PORT:-8080}:8080
    volumes:
      - nightjar:/data
    depends_on:
      redis:
        condition: service_healthy
      minio:
        condition: service_healthy
    # Runs get 20 s to finish after SIGTERM.
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8080/healthz"]
      interval: 15s
      timeout: 5s
      start_period: 30s

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    # A list reaches Redis through no shell, so the password may hold any character.
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - everysec
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - *redis-password
    environment:
      REDISCLI_AUTH: *redis-password
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -qx PONG]
      interval: 5s
      timeout: 3s
      start_period: 60s

  minio:
    image: ${NIGHTJAR_MINIO_IMAGE:-pgsty/silo:RELEASE.2026-11-12T00-00-00Z@sha256:c20d112390b9a9ce8c11b8af95ad35bcaa62f4759663c09c936cd8d2b511f329}
    restart: unless-stopped
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: *minio-user
      MINIO_ROOT_PASSWORD: ${MINIO_SECRET_KEY:-}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes:
      - minio:/data
    # curl rather than the server's own probe, so that another MinIO image passes too.
    healthcheck:
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:9000/minio/health/ready"]
      interval: 5s
      timeout: 10s
      start_period: 60s

  caddy:
    profiles: [tls]
    image: caddy:2-alpine
    restart: unless-stopped
    # Compose would demand a required variable even with this profile off, so the container checks it.
    command:
      - sh
      - -c
      - test "$${NIGHTJAR_DOMAIN:?set it in .env to the domain of this host}" && exec caddy run --config /etc/caddy/Caddyfile
    environment:
      NIGHTJAR_DOMAIN: ${NIGHTJAR_DOMAIN:-}
      NIGHTJAR_UPSTREAM: nightjar:8080
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy:/data
    depends_on:
      - nightjar
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
      interval: 15s
      timeout: 5s

volumes:
  nightjar:
  redis:
  minio:
  caddy:
