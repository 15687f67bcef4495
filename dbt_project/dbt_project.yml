name: flight_delays
version: "1.0.0"
profile: flight_delays
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false

models:
  flight_delays:
    +materialized: table
    facts:
      # Facts are read once more, to be published, so storing them here would be wasted work.
      +materialized: view
