# It borrows profiles.yml and the `grain` test from the monthly project when it is copied to run.
name: flight_delays_live
version: "1.0.0"
profile: flight_delays
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false

vars:
  match_seconds: 600
  min_watched_minutes: 50
  min_observed_hours: 20
  max_weather_age_minutes: 120

models:
  flight_delays_live:
    +materialized: table
