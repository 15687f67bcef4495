models:
  - name: mart_detection_score
    description: >
      Grain: one row per airport and UTC day. The precision and recall of detected arrivals against
      OpenSky's list, or why each is withheld.
    data_tests:
      - grain:
          name: mart_detection_score_grain
          arguments: {columns: [airport, day_utc]}
