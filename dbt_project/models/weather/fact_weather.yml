models:
  - name: fact_weather
    description: "Grain: one row per airport and routine or special weather report."
    data_tests:
      - grain:
          name: fact_weather_grain
          arguments:
            columns: [period, airport_id, observed_utc]
    columns:
      - name: airport_id
        data_tests:
          - relationships:
              name: fact_weather_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
