FROM python:3.11-slim-bookworm AS base

# LightGBM needs OpenMP.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /src
COPY pyproject.toml requirements.lock README.md ./
COPY shared/flight_contracts shared/flight_contracts
COPY dbt_project dbt_project
COPY flight_delays flight_delays
RUN python -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir --constraint requirements.lock .

# The user needs a home of its own: dbt's parsed manifest is cached there.
RUN useradd --create-home --uid 1000 flights \
    && install --directory --owner flights --group flights /data

ENV PATH=/opt/venv/bin:$PATH FLIGHT_DELAYS_HOME=/data
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 3000

ENTRYPOINT ["flight-delays"]
# The UI has no login, so publish it to this machine only: -p 127.0.0.1:3000:3000
CMD ["ui", "--host", "0.0.0.0", "--port", "3000"]

# For deploy/compose.yaml: Java for Apache Spark, pg_dump, curl for health checks, and the extras.
FROM base AS server
USER 0:0
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        curl openjdk-17-jre-headless postgresql-client-15 procps \
    && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir --constraint /src/requirements.lock '/src[deploy,live]'
# Spark keeps the JARs that it fetches here, and a volume takes its owner from the image.
RUN install --directory --owner flights --group flights /home/flights/.ivy2.5.2
USER 1000:1000

# The last stage is the one that `docker build .` gives.
FROM base
