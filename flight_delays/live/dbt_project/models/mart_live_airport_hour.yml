models:
  - name: mart_live_airport_hour
    description: >
      Grain: one row per airport and UTC hour. Its events, and the weather that was last known when
      it began.
    data_tests:
      - grain:
          name: mart_live_airport_hour_grain
          arguments: {columns: [airport, hour_utc]}
