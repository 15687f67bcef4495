models:
  - name: mart_airport_day
    description: "Grain: one row per airport and local day."
    data_tests:
      - grain:
          name: mart_airport_day_grain
          arguments:
            columns: [period, airport_id, local_date]
    columns:
      - name: airport_id
        data_tests:
          - relationships:
              name: mart_airport_day_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
      - name: local_date
        data_tests:
          - relationships:
              name: mart_airport_day_local_date_exists
              arguments: {to: "ref('dim_date')", field: flight_date}
