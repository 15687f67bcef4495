# flight-delays as a service. docs/deploy.md says how to start it; .env.example lists the settings.
name: flight-delays

# A name with no value is passed on from the shell or from .env, and stays unset if they lack it.
x-environment: &environment
  # The addresses leave the password out, so that it needs no escaping.
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?Choose a password, and put it in deploy/.env}
  DAGSTER_HOME: /data/dagster-postgres
  FLIGHT_DELAYS_HOME: /data
  FLIGHT_DELAYS_DAGSTER_DATABASE: postgresql+psycopg2://flights@postgres:5432/dagster
  FLIGHT_DELAYS_FIRST_MONTHS: ${FLIGHT_DELAYS_FIRST_MONTHS:-12}
  FLIGHT_DELAYS_SOURCE:
  FLIGHT_DELAYS_WEATHER:
  FLIGHT_DELAYS_ENGINE:
  FLIGHT_DELAYS_SPARK_URL:
  FLIGHT_DELAYS_STORAGE:
  FLIGHT_DELAYS_WEBHOOK_URL:
  # Empty without the profile, since Dagster and the report would alert on a silent live path.
  FLIGHT_DELAYS_LIVE_DATABASE: ${COMPOSE_PROFILES:+postgresql://flights@postgres:5432/live}
  FLIGHT_DELAYS_LIVE_KAFKA: kafka:9092
  FLIGHT_DELAYS_LIVE_AIRPORTS:
  FLIGHT_DELAYS_LIVE_CONTACT:
  OPENSKY_CLIENT_ID:
  OPENSKY_CLIENT_SECRET:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_SESSION_TOKEN:
  AWS_REGION:
  AWS_DEFAULT_REGION:
  AWS_ENDPOINT_URL:
  AWS_ENDPOINT_URL_S3:
  AZURE_STORAGE_CONNECTION_STRING:
  AZURE_STORAGE_ACCOUNT:
  AZURE_STORAGE_KEY:
  AZURE_STORAGE_ACCOUNT_NAME:
  AZURE_STORAGE_ACCOUNT_KEY:
  AZURE_STORAGE_SAS_TOKEN:
  AZURE_STORAGE_ENDPOINT:
  AZURE_CLIENT_ID:
  AZURE_CLIENT_SECRET:
  AZURE_TENANT_ID:

x-service: &service
  restart: unless-stopped
  logging:
    driver: local  # The default driver never rotates its files.

x-app: &app
  <<: *service
  build:
    context: ..
    target: server
  entrypoint: []
  init: true
  environment: *environment
  volumes:
    - &home home:/data
    - &jars jars:/home/flights/.ivy2.5.2
  depends_on: &after-setup
    postgres: {condition: service_healthy}
    setup: {condition: service_completed_successfully}

# The web server stops a run through a socket that the daemon made in /tmp.
x-dagster: &dagster
  <<: *app
  volumes: [*home, *jars, "dagster-tmp:/tmp"]

x-health: &health
  interval: 60s
  timeout: 30s
  retries: 3
  start_period: 300s
  start_interval: 3s

x-live: &live
  <<: *app
  profiles: [live]
  depends_on:
    <<: *after-setup
    kafka: {condition: service_healthy}
    live-setup: {condition: service_completed_successfully}

services:
  postgres:
    <<: *service
    # The same major version as pg_dump in the Dockerfile.
    image: postgres:15-bookworm
    environment:
      POSTGRES_USER: flights
      POSTGRES_PASSWORD: *password
      POSTGRES_DB: dagster
    configs:
      - source: databases
        target: /docker-entrypoint-initdb.d/databases.sql
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      # Over TCP, because the image's first, temporary server listens on a socket alone.
      test: [CMD, pg_isready, --dbname, "postgresql://flights@127.0.0.1:5432/dagster"]

  setup:
    <<: *app
    command: [python, -m, flight_delays.orchestration.prepare]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  webserver:
    <<: *dagster
    command: >-
      dagster-webserver --workspace /data/dagster-postgres/workspace.yaml
      --host 0.0.0.0 --port 3000
    ports:
      - 127.0.0.1:${DAGSTER_PORT:-3000}:3000
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, --show-error, "http://127.0.0.1:3000/server_info"]

  # The sensor, the schedules, and every run that they or the web server ask for.
  daemon:
    <<: *dagster
    command: dagster-daemon run --workspace /data/dagster-postgres/workspace.yaml
    healthcheck:
      <<: *health
      # Each try loads Dagster, which takes seconds.
      start_interval: 10s
      test: [CMD, dagster-daemon, liveness-check]

  report:
    <<: *app
    command: flight-delays serve --wait --host 0.0.0.0 --port 8000 --allow-host ${REPORT_HOST:-localhost}
    ports:
      - 127.0.0.1:${REPORT_PORT:-8000}:8000
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, --show-error, "http://127.0.0.1:8000/alive"]

  # Compose does not tell this file of `--profile live`, which would start half of the live path.
  live-setup:
    <<: *app
    profiles: [live]
    command:
      - sh
      - -c
      - >-
        [ -n "$$FLIGHT_DELAYS_LIVE_DATABASE" ] ||
        { echo "Put COMPOSE_PROFILES=live in deploy/.env, in place of --profile live."; exit 1; }
    restart: "no"
    depends_on: {}

  kafka:
    <<: *service
    profiles: [live]
    image: apache/kafka:4.2.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      <<: *health
      start_interval: 10s
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]

  poll:
    <<: *live
    command: flight-delays live poll

  stream:
    <<: *live
    command: flight-delays live stream
    stop_grace_period: 60s

configs:
  databases:
    content: create database live;

volumes:
  home:
  postgres:
  kafka:
  jars:
  dagster-tmp:
