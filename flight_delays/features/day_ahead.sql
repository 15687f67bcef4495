-- One month of day_ahead features.
--   schedule: the month's flights, with only the columns known in advance, and the label.
--   outcomes: departures and late departures by the UTC day on which they became known.
-- A rate counts whole UTC days that had ended by the cutoff.
with flights as (
    select
        *,
        sched_dep_utc - to_hours(getvariable('cutoff_hours')) as cutoff_utc,
        (epoch(sched_dep_utc)::bigint - getvariable('cutoff_hours') * 3600) // 86400 as cutoff_day,
        count(*) over (
            partition by flight_date, origin_airport_id, sched_dep_hhmm // 100
        ) as origin_hour_departures,
        -- Counted within the flight date, so that no later month can change it.
        count(sched_arr_utc) over (
            partition by flight_date, dest_airport_id, epoch(sched_arr_utc)::bigint // 3600
        ) as dest_hour_arrivals
    from schedule
),

-- Route, origin and carrier are three kinds of subject, whose rates are worked out alike.
daily as (
    select
        case
            when grouping(dest_airport_id) = 0 then 'route'
            when grouping(origin_airport_id) = 0 then 'origin'
            else 'carrier'
        end as kind,
        coalesce(origin_airport_id, carrier_dot_id) as id,
        coalesce(dest_airport_id, 0) as second_id,
        known_day,
        sum(departures)::bigint as departures,
        sum(late_departures)::bigint as late_departures
    from outcomes
    group by
        grouping sets (
            (origin_airport_id, dest_airport_id, known_day),
            (origin_airport_id, known_day),
            (carrier_dot_id, known_day)
        )
),

-- An empty row for each subject on each cutoff day gives the windows somewhere to stand.
filled as (
    select * from daily
    union all
    select
        subjects.*,
        cutoffs.cutoff_day as known_day,
        null as departures,
        null as late_departures
    from (select distinct kind, id, second_id from daily) as subjects
    cross join (select distinct cutoff_day from flights) as cutoffs
),

rates as (
    select
        kind,
        id,
        second_id,
        known_day as cutoff_day,
        sum(late_departures) over ever / sum(departures) over ever as rate_all,
        sum(late_departures) over lately / sum(departures) over lately as rate_90d
    from filled
    window
        ever as (
            partition by kind, id, second_id order by known_day
            range between unbounded preceding and 1 preceding
        ),
        lately as (
            partition by kind, id, second_id order by known_day
            range between 90 preceding and 1 preceding
        )
    qualify departures is null
)

select
    flights.period,
    flights.flight_date,
    flights.carrier_dot_id,
    flights.flight_number,
    flights.origin_airport_id,
    flights.dest_airport_id,
    flights.sched_dep_utc,
    flights.cutoff_utc,
    flights.dep_del15,
    route.rate_all as route_late_rate_all,
    route.rate_90d as route_late_rate_90d,
    origin.rate_all as origin_late_rate_all,
    origin.rate_90d as origin_late_rate_90d,
    carrier.rate_all as carrier_late_rate_all,
    carrier.rate_90d as carrier_late_rate_90d,
    flights.sched_dep_hhmm // 100 % 24 as sched_dep_hour,
    dim_date.weekday,
    dim_date.month_of_year,
    dim_date.days_from_holiday,
    flights.origin_hour_departures,
    nullif(flights.dest_hour_arrivals, 0) as dest_hour_arrivals
from flights
inner join dim_date on flights.flight_date = dim_date.flight_date
left join rates as route
    on
        route.kind = 'route'
        and flights.origin_airport_id = route.id
        and flights.dest_airport_id = route.second_id
        and flights.cutoff_day = route.cutoff_day
left join rates as origin
    on
        origin.kind = 'origin'
        and flights.origin_airport_id = origin.id
        and flights.cutoff_day = origin.cutoff_day
left join rates as carrier
    on
        carrier.kind = 'carrier'
        and flights.carrier_dot_id = carrier.id
        and flights.cutoff_day = carrier.cutoff_day
