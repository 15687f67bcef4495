sources:
  - name: lake
    schema: main
    description: Views that the pipeline creates in the private database before dbt starts.
    tables:
      - name: silver_flights
        description: The silver rows of the months being built.
      - name: dimension_members
        description: The member lists of those months, and of every month already in gold.
      - name: holiday_windows
        description: The days around each federal holiday. Features for future dates use the same.
