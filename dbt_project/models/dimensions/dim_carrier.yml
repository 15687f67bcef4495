models:
  - name: dim_carrier
    description: "Grain: one row per carrier DOT id in the lake."
    data_tests:
      - grain:
          name: dim_carrier_grain
          arguments:
            columns: [carrier_dot_id]

unit_tests:
  - name: two_airlines_can_share_a_code
    model: dim_carrier
    given:
      - input: source('lake', 'dimension_members')
        rows:
          - {dimension: carrier, id: 20417, code: OH, name: Comair, last_date: 2006-02-28}
          - {dimension: carrier, id: 20417, code: OH, name: Comair, last_date: 2006-04-30}
          - {dimension: carrier, id: 20397, code: OH, name: PSA, last_date: 2019-01-31}
    expect:
      rows:
        - {carrier_dot_id: 20417, code: OH, name: Comair}
        - {carrier_dot_id: 20397, code: OH, name: PSA}
