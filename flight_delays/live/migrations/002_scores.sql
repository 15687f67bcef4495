-- OpenSky's arrivals, the marts that dbt builds, and the days that are waiting to be scored.

create table reference_days (
    airport text,
    day_utc date,
    arrivals integer not null,
    pulled_at timestamptz not null,
    primary key (day_utc, airport)
);

create table reference_arrivals (
    airport text,
    icao24 text,
    time timestamptz,
    callsign text,
    primary key (time, airport, icao24)
);

create table mart_arrival_match (
    airport text not null,
    day_utc date not null,
    icao24 text not null,
    callsign text,
    event_id text,
    detected_utc timestamptz,
    reference_utc timestamptz,
    outcome text not null
);
create index on mart_arrival_match (day_utc);

create table mart_detection_score (
    airport text,
    day_utc date,
    observed_hours integer not null,
    reference_status text not null,
    detected integer not null,
    confirmed integer not null,
    undecided integer not null,
    reference integer not null,
    found integer not null,
    precision double precision,
    recall double precision,
    recall_while_observed double precision,
    precision_withheld text,
    recall_withheld text,
    primary key (day_utc, airport)
);

create table mart_live_airport_hour (
    airport text,
    day_utc date not null,
    hour_utc timestamptz,
    watched_minutes integer not null,
    is_observed boolean not null,
    arrivals integer,
    go_arounds integer,
    holds integer,
    holding_minutes double precision,
    weather_utc timestamptz,
    temperature_c double precision,
    visibility_m double precision,
    ceiling_m double precision,
    precip_mm double precision,
    description text,
    wind_utc timestamptz,
    wind_mps double precision,
    gust_mps double precision,
    wind_from_deg double precision,
    primary key (hour_utc, airport)
);
create index on mart_live_airport_hour (day_utc);

create index on observations (observed_at);
create index on alerts (fetched_at);

-- The five-minute slots in which an airport was watched. With fewer than three answered polls,
-- they were so far apart that the detector took them for outages.
create function watched_slots(since timestamptz, until timestamptz)
returns table (airport text, slot_utc timestamptz) language sql stable as $$
    select airport, date_bin('5 minutes', polled_at, 'epoch')
    from polls, unnest(airports) as airport
    where polled_at >= since and polled_at < until
    group by 1, 2
    having count(*) >= 3
$$;

-- It has no key, so that no writer waits for another, and scoring removes only what it has seen.
create table changed_days (day_utc date not null);

insert into changed_days
select (time at time zone 'UTC')::date from events
union
select (polled_at at time zone 'UTC')::date from polls;

-- Its argument names the table's column of time.
create function note_changed_day() returns trigger language plpgsql
set search_path from current as $$
begin
    insert into changed_days
    select distinct ((version ->> tg_argv[0])::timestamptz at time zone 'UTC')::date
    from unnest(array[to_jsonb(old), to_jsonb(new)]) as version
    where version is not null
        and to_jsonb(old) - 'fetched_at' is distinct from to_jsonb(new) - 'fetched_at';
    return null;
end
$$;

create trigger changed after insert or update or delete on events
for each row execute function note_changed_day('time');

create trigger changed after insert or update or delete on polls
for each row execute function note_changed_day('polled_at');

create trigger changed after insert or update or delete on observations
for each row execute function note_changed_day('observed_at');
