models:
  - name: dim_airport
    description: "Grain: one row per airport id in the lake."
    data_tests:
      - grain:
          name: dim_airport_grain
          arguments:
            columns: [airport_id]

unit_tests:
  - name: an_airport_is_its_id_under_its_latest_code
    model: dim_airport
    given:
      - input: source('lake', 'dimension_members')
        rows:
          - {dimension: airport, id: 14027, code: DJT, last_date: 2026-09-30}
          - {dimension: airport, id: 14027, code: PBI, last_date: 2026-07-31, city: West Palm Beach}
          - {dimension: airport, id: 16440, code: AUS, last_date: 1995-01-31, city: Austin}
          - {dimension: airport, id: 10423, code: AUS, last_date: 2006-02-28, city: Austin}
          - {dimension: carrier, id: 19805, code: AA, last_date: 2006-02-28}
    expect:
      rows:
        - {airport_id: 14027, code: DJT, city: West Palm Beach}
        - {airport_id: 16440, code: AUS, city: Austin}
        - {airport_id: 10423, code: AUS, city: Austin}
