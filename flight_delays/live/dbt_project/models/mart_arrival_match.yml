models:
  - name: mart_arrival_match
    description: >
      Grain: one row per pair of a detected and a reference arrival, and per arrival of either kind
      that has no partner.
    data_tests:
      - grain:
          name: each_detection_is_used_once
          arguments: {columns: [event_id]}
          config: {where: "event_id is not null"}
      - grain:
          name: each_reference_is_used_once
          arguments: {columns: [airport, icao24, reference_utc]}
          config: {where: "reference_utc is not null"}
