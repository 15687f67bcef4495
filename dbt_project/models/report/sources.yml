sources:
  - name: report
    schema: main
    description: A table that the pipeline creates in the private database before dbt starts.
    tables:
      - name: mart_months
        description: >
          The months being built. Gold's views also hold the months next to them, because an
          arrival or a weather report can fall on the other side of a month's end.
