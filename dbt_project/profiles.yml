flight_delays:
  target: private
  outputs:
    private:
      type: duckdb
      # Each run builds in its own copy of this project, so no reader ever shares this file.
      path: gold.duckdb
      threads: 2
      settings:
        TimeZone: UTC
        memory_limit: 1GB
