models:
  - name: mart_route_month
    description: "Grain: one row per month, carrier and route."
    data_tests:
      - grain:
          name: mart_route_month_grain
          arguments:
            columns: [period, carrier_dot_id, origin_airport_id, dest_airport_id]
    columns:
      - name: carrier_dot_id
        data_tests:
          - relationships:
              name: mart_route_month_carrier_dot_id_exists
              arguments: {to: "ref('dim_carrier')", field: carrier_dot_id}
      - name: origin_airport_id
        data_tests:
          - relationships:
              name: mart_route_month_origin_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
      - name: dest_airport_id
        data_tests:
          - relationships:
              name: mart_route_month_dest_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}

unit_tests:
  - name: cancelled_flights_are_not_departures
    model: mart_route_month
    given:
      - input: ref('fact_flight')
        rows:
          - {carrier_dot_id: 1, dep_del15: 1}
          - {carrier_dot_id: 1, dep_del15: 0}
          - {carrier_dot_id: 1, dep_del15: null}
          - {carrier_dot_id: 2, dep_del15: null}
    expect:
      rows:
        - {carrier_dot_id: 1, flights: 3, departures: 2, late_departures: 1}
        - {carrier_dot_id: 2, flights: 1, departures: 0, late_departures: 0}
