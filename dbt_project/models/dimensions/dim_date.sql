with span as (
    select
        date_trunc('month', min(last_date))::date as first_day,
        last_day(max(last_date)) as last_day
    from {{ source('lake', 'dimension_members') }}
),

days as (
    select unnest(generate_series(first_day, last_day, interval 1 day))::date as flight_date
    from span
)

select  -- noqa: ST06
    days.flight_date,
    year(days.flight_date) as year,
    quarter(days.flight_date) as quarter,
    month(days.flight_date) as month_of_year,
    day(days.flight_date) as day_of_month,
    isodow(days.flight_date) as weekday,
    dayname(days.flight_date) as weekday_name,
    isodow(days.flight_date) >= 6 as is_weekend,
    case when near.days_from_holiday = 0 then near.holiday end as holiday,
    near.days_from_holiday
from days
left join {{ source('lake', 'holiday_windows') }} as near on days.flight_date = near.flight_date
