models:
  - name: mart_hour_of_week
    description: "Grain: one row per month, carrier, origin, weekday and hour."
    data_tests:
      - grain:
          name: mart_hour_of_week_grain
          arguments:
            columns: [period, carrier_dot_id, origin_airport_id, weekday, sched_dep_hour]
    columns:
      - name: carrier_dot_id
        data_tests:
          - relationships:
              name: mart_hour_of_week_carrier_dot_id_exists
              arguments: {to: "ref('dim_carrier')", field: carrier_dot_id}
      - name: origin_airport_id
        data_tests:
          - relationships:
              name: mart_hour_of_week_origin_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
