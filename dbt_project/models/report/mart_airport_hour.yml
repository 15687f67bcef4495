models:
  - name: mart_airport_hour
    description: "Grain: one row per airport and hour, quiet hours included."
    data_tests:
      - grain:
          name: mart_airport_hour_grain
          arguments:
            columns: [period, airport_id, hour_utc]
    columns:
      - name: airport_id
        data_tests:
          - relationships:
              name: mart_airport_hour_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
