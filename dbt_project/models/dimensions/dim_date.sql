{% set holiday_window_days = 3 %}

with span as (
    select
        date_trunc('month', min(last_date))::date as first_day,
        last_day(max(last_date)) as last_day
    from {{ source('lake', 'dimension_members') }}
),

-- Padded, so that the last days of December see the New Year.
days as (
    select
        unnest(generate_series(
            first_day - {{ holiday_window_days }},
            last_day + {{ holiday_window_days }},
            interval 1 day
        ))::date as flight_date
    from span
),

calendar as (
    select
        flight_date,
        year(flight_date) as year,
        quarter(flight_date) as quarter,
        month(flight_date) as month_of_year,
        day(flight_date) as day_of_month,
        isodow(flight_date) as weekday,
        dayname(flight_date) as weekday_name,
        isodow(flight_date) >= 6 as is_weekend
    from days
),

-- A holiday with a fixed date has one possible day; "the third Monday" has seven.
rules as (
    select *
    from (
        values
        ('New Year''s Day', 1, 1, null, 0),
        ('Martin Luther King Jr. Day', 1, 15, 1, 0),
        ('Washington''s Birthday', 2, 15, 1, 0),
        ('Memorial Day', 5, 25, 1, 0),
        ('Juneteenth', 6, 19, null, 2021),
        ('Independence Day', 7, 4, null, 0),
        ('Labor Day', 9, 1, 1, 0),
        ('Columbus Day', 10, 8, 1, 0),
        ('Veterans Day', 11, 11, null, 0),
        ('Thanksgiving', 11, 22, 4, 0),
        ('Christmas Day', 12, 25, null, 0)
    ) as federal (holiday, month_of_year, earliest_day, weekday, first_year)
),

holidays as (
    select
        calendar.flight_date,
        rules.holiday
    from calendar
    inner join rules
        on calendar.month_of_year = rules.month_of_year and calendar.year >= rules.first_year
    where
        case
            when rules.weekday is null then calendar.day_of_month = rules.earliest_day
            else
                calendar.weekday = rules.weekday
                and calendar.day_of_month - rules.earliest_day between 0 and 6
        end
)

select
    calendar.*,
    case when calendar.flight_date = holidays.flight_date then holidays.holiday end as holiday,
    calendar.flight_date - holidays.flight_date as days_from_holiday
from calendar
inner join span on calendar.flight_date between span.first_day and span.last_day
left join holidays
    on abs(calendar.flight_date - holidays.flight_date) <= {{ holiday_window_days }}
