models:
  - name: fact_delay_attribution
    description: "Grain: one row per leg and cause that added to its arrival delay."
    data_tests:
      - grain:
          name: fact_delay_attribution_grain
          arguments:
            columns: [period, flight_date, carrier_dot_id, flight_number, origin_airport_id, dest_airport_id, sched_dep_hhmm, cause]
            nullable: [flight_number, sched_dep_hhmm]
      - composite_relationship:
          name: fact_delay_attribution_leg_exists
          arguments:
            to: ref('fact_flight')
            columns: [period, flight_date, carrier_dot_id, flight_number, origin_airport_id, dest_airport_id, sched_dep_hhmm]
    columns:
      - name: flight_date
        data_tests:
          - relationships:
              name: fact_delay_attribution_flight_date_exists
              arguments: {to: "ref('dim_date')", field: flight_date}
      - name: carrier_dot_id
        data_tests:
          - relationships:
              name: fact_delay_attribution_carrier_dot_id_exists
              arguments: {to: "ref('dim_carrier')", field: carrier_dot_id}
      - name: origin_airport_id
        data_tests:
          - relationships:
              name: fact_delay_attribution_origin_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
      - name: dest_airport_id
        data_tests:
          - relationships:
              name: fact_delay_attribution_dest_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
      - name: cause
        data_tests:
          - relationships:
              name: fact_delay_attribution_cause_exists
              arguments: {to: "ref('dim_delay_cause')", field: cause}

unit_tests:
  - name: a_row_for_each_cause_with_minutes
    model: fact_delay_attribution
    given:
      - input: source('lake', 'silver_flights')
        rows:
          - {flight_number: 1, carrier_delay: 20, weather_delay: 0, nas_delay: 5, security_delay: 0, late_aircraft_delay: 0}
          - {flight_number: 2}
          - {flight_number: 3, weather_delay: 7, security_delay: 8, late_aircraft_delay: 9}
    expect:
      rows:
        - {flight_number: 1, cause: carrier, delay_minutes: 20}
        - {flight_number: 1, cause: nas, delay_minutes: 5}
        - {flight_number: 3, cause: weather, delay_minutes: 7}
        - {flight_number: 3, cause: security, delay_minutes: 8}
        - {flight_number: 3, cause: late_aircraft, delay_minutes: 9}
