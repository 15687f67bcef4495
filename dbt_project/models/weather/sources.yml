sources:
  - name: weather
    schema: main
    description: A view that the pipeline creates in the private database before dbt starts.
    tables:
      - name: silver_weather
        description: The reports of the months being built.
