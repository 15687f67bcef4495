models:
  - name: mart_weather_delay
    description: "Grain: one row per month, carrier, airport, side, flight category and delay."
    data_tests:
      - grain:
          name: mart_weather_delay_grain
          arguments:
            columns: [period, carrier_dot_id, airport_id, side, flight_category, delay]
    columns:
      - name: carrier_dot_id
        data_tests:
          - relationships:
              name: mart_weather_delay_carrier_dot_id_exists
              arguments: {to: "ref('dim_carrier')", field: carrier_dot_id}
      - name: airport_id
        data_tests:
          - relationships:
              name: mart_weather_delay_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
