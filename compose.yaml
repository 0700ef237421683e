# A web server and two workers that share no disk. docs/deployment.md says what to set.
x-marginlab: &marginlab
  build: .
  init: true
  restart: unless-stopped
  environment:
    MARGINLAB_PUBLIC_URL: ${MARGINLAB_PUBLIC_URL:-http://localhost:8000}
    MARGINLAB_DATABASE_URL: postgresql://marginlab:${POSTGRES_PASSWORD:?choose a password}@database/marginlab
    MARGINLAB_BROKER_URL: redis://broker/0
    MARGINLAB_STORAGE_URL: ${MARGINLAB_STORAGE_URL:?give the URL of an S3 bucket}
  depends_on:
    database: { condition: service_healthy }
    broker: { condition: service_started }

services:
  web:
    <<: *marginlab
    command: serve --host 0.0.0.0 --workers 0
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *marginlab
    command: worker
    deploy: { replicas: 2 }
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: marginlab
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck: { test: pg_isready -h 127.0.0.1 -U marginlab, interval: 2s, retries: 30 }
  broker:
    image: redis:7
    restart: unless-stopped

volumes:
  database:
