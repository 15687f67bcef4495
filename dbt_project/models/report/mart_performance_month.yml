models:
  - name: mart_performance_month
    description: "Grain: one row per month, carrier and route."
    data_tests:
      - grain:
          name: mart_performance_month_grain
          arguments:
            columns: [period, carrier_dot_id, origin_airport_id, dest_airport_id]
    columns:
      - name: carrier_dot_id
        data_tests:
          - relationships:
              name: mart_performance_month_carrier_dot_id_exists
              arguments: {to: "ref('dim_carrier')", field: carrier_dot_id}
      - name: origin_airport_id
        data_tests:
          - relationships:
              name: mart_performance_month_origin_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
      - name: dest_airport_id
        data_tests:
          - relationships:
              name: mart_performance_month_dest_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
