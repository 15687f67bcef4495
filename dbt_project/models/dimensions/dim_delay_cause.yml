models:
  - name: dim_delay_cause
    description: "Grain: one row per cause of arrival delay."
    data_tests:
      - grain:
          name: dim_delay_cause_grain
          arguments:
            columns: [cause]
