models:
  - name: mart_weather_day
    description: "Grain: one row per flight date, carrier, airport, side and flight category."
    data_tests:
      - grain:
          name: mart_weather_day_grain
          arguments:
            columns: [period, flight_date, carrier_dot_id, airport_id, side, flight_category]
    columns:
      - name: flight_date
        data_tests:
          - relationships:
              name: mart_weather_day_flight_date_exists
              arguments: {to: "ref('dim_date')", field: flight_date}
      - name: carrier_dot_id
        data_tests:
          - relationships:
              name: mart_weather_day_carrier_dot_id_exists
              arguments: {to: "ref('dim_carrier')", field: carrier_dot_id}
      - name: airport_id
        data_tests:
          - relationships:
              name: mart_weather_day_airport_id_exists
              arguments: {to: "ref('dim_airport')", field: airport_id}
