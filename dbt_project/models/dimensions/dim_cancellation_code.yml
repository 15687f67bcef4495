models:
  - name: dim_cancellation_code
    description: "Grain: one row per cancellation code that BTS defines or the lake holds."
    data_tests:
      - grain:
          name: dim_cancellation_code_grain
          arguments:
            columns: [cancellation_code]

unit_tests:
  - name: a_new_code_gets_a_row
    model: dim_cancellation_code
    given:
      - input: source('lake', 'dimension_members')
        rows:
          - {dimension: cancellation_code, code: B}
          - {dimension: cancellation_code, code: E}
          - {dimension: cancellation_code, code: E}
    expect:
      rows:
        - {cancellation_code: A, name: Carrier}
        - {cancellation_code: B, name: Weather}
        - {cancellation_code: C, name: National Air System}
        - {cancellation_code: D, name: Security}
        - {cancellation_code: E, name: Unknown}
