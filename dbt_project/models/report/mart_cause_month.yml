models:
  - name: mart_cause_month
    description: "Grain: one row per month, carrier, route and cause of arrival delay."
    data_tests:
      - grain:
          name: mart_cause_month_grain
          arguments:
            columns: [period, carrier_dot_id, origin_airport_id, dest_airport_id, cause]
    columns:
      - name: carrier_dot_id
        data_tests:
          - relationships:
              name: mart_cause_month_carrier_dot_id_exists
              arguments: {to: "ref('dim_carrier')", field: carrier_dot_id}
      - name: origin_airport_id
        data_tests:
          - relationships:
              name: mart_cause_month_origin_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
      - name: dest_airport_id
        data_tests:
          - relationships:
              name: mart_cause_month_dest_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
      - name: cause
        data_tests:
          - relationships:
              name: mart_cause_month_cause_exists
              arguments: {to: "ref('dim_delay_cause')", field: cause}
