models:
  - name: dim_date
    description: "Grain: one row per day, from the lake's first month to its last."
    data_tests:
      - grain:
          name: dim_date_grain
          arguments:
            columns: [flight_date]
