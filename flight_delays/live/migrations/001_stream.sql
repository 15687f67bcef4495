-- What the stream writes. Each table's key is what its upsert converges on.

create table events (
    id text primary key,
    type text not null check (type in ('arrival', 'hold', 'go_around')),
    icao24 text not null,
    callsign text,
    airport text not null,
    time timestamptz not null,
    end_time timestamptz,
    latitude double precision not null,
    longitude double precision not null,
    evidence jsonb not null
);
create index on events (time);

create table latest_positions (
    icao24 text primary key,
    time_position timestamptz not null,
    callsign text,
    longitude double precision not null,
    latitude double precision not null,
    baro_altitude_m double precision,
    on_ground boolean,
    velocity_mps double precision,
    track_deg double precision,
    vertical_rate_mps double precision
);

create table polls (
    polled_at timestamptz primary key,
    airports text [] not null,
    rows integer not null,
    dropped jsonb not null,
    credits_left integer
);

create table observations (
    station text,
    observed_at timestamptz,
    fetched_at timestamptz not null,
    temperature_c double precision,
    wind_mps double precision,
    gust_mps double precision,
    wind_from_deg double precision,
    visibility_m double precision,
    ceiling_m double precision,
    precip_mm double precision,
    description text,
    primary key (station, observed_at)
);

create table alerts (
    id text,
    airport text,
    fetched_at timestamptz not null,
    event text not null,
    severity text not null,
    headline text,
    starts_at timestamptz not null,
    ends_at timestamptz not null,
    replaces text [] not null,
    primary key (id, airport)
);

-- Each query's own account of its batches.
create table stream_batches (
    query text,
    started_at timestamptz,
    seconds double precision not null,
    messages bigint not null,
    malformed bigint not null,
    lost bigint not null,
    aircraft integer,
    state_bytes bigint,
    primary key (query, started_at)
);
