models:
  - name: fact_flight
    description: "Grain: one row per scheduled leg, cancelled and diverted included."
    data_tests:
      - grain:
          name: fact_flight_grain
          arguments:
            columns: [period, flight_date, carrier_dot_id, flight_number, origin_airport_id, dest_airport_id, sched_dep_hhmm]
            nullable: [flight_number, sched_dep_hhmm]
    columns:
      - name: flight_date
        data_tests:
          - relationships:
              name: fact_flight_flight_date_exists
              arguments: {to: "ref('dim_date')", field: flight_date}
      - name: carrier_dot_id
        data_tests:
          - relationships:
              name: fact_flight_carrier_dot_id_exists
              arguments: {to: "ref('dim_carrier')", field: carrier_dot_id}
      - name: marketing_carrier_dot_id
        data_tests:
          - relationships:
              name: fact_flight_marketing_carrier_dot_id_exists
              arguments: {to: "ref('dim_carrier')", field: carrier_dot_id}
      - name: origin_airport_id
        data_tests:
          - relationships:
              name: fact_flight_origin_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
      - name: dest_airport_id
        data_tests:
          - relationships:
              name: fact_flight_dest_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
      - name: cancellation_code
        data_tests:
          - relationships:
              name: fact_flight_cancellation_code_exists
              arguments: {to: "ref('dim_cancellation_code')", field: cancellation_code}
