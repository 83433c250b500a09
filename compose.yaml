# Web, workers and PostgreSQL as separate services. Put POSTGRES_PASSWORD, and any MEMORYHUB_* setting, in .env.

x-memoryhub: &memoryhub
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    MEMORYHUB_DATABASE_URL: postgresql://memoryhub:${POSTGRES_PASSWORD:?set it in .env}@postgres/memoryhub
  volumes:
    - home:/data # holds the secret key, which every node must share
  depends_on:
    postgres:
      condition: service_healthy

services:
  web:
    <<: *memoryhub
    command: [web, --host, 0.0.0.0]
    ports:
      - "127.0.0.1:8000:8000"

  worker:
    <<: *memoryhub
    command: [worker]
    healthcheck:
      disable: true

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 256mb
    # By default it logs failed statements and their errors, which can quote a memory.
    command: [postgres, --log_min_messages=log, --log_min_error_statement=panic, --log_error_verbosity=terse, --jit=off]
    environment:
      POSTGRES_USER: memoryhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, which stays closed while the image is still creating the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=memoryhub]
      interval: 2s
      retries: 60

volumes:
  home:
  database:
