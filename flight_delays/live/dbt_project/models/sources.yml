sources:
  - name: live
    schema: main
    description: >
      Copies from PostgreSQL, of the days being scored and of the days next to them. Freshness is
      judged by `newest_rows`, since the newest row need not be in those days.
    tables:
      - name: events
        description: The arrivals, holds and go-arounds that the detector found.
        config:
          loaded_at_query: select max(newest) from newest_rows where name = 'events'
          freshness:
            warn_after: {count: 6, period: hour}
      - name: latest_positions
        description: Each aircraft's newest position.
        config:
          loaded_at_query: select max(newest) from newest_rows where name = 'latest_positions'
          freshness: &every_poll
            warn_after: {count: 15, period: minute}
            error_after: {count: 1, period: hour}
      - name: polls
        description: Each answered poll of OpenSky, which says when an airport was being watched.
        identifier: watched_slots
        config:
          loaded_at_query: select max(newest) from newest_rows where name = 'polls'
          freshness: *every_poll
      - name: observations
        description: The National Weather Service's observations at the airports.
        config:
          loaded_at_query: select max(newest) from newest_rows where name = 'observations'
          freshness:
            warn_after: {count: 3, period: hour}
      - name: alerts
        description: The National Weather Service's alerts. There can be none for weeks.
      - name: reference_arrivals
        description: OpenSky's own list of arrivals, by airport and UTC day.
        config:
          loaded_at_query: select max(newest) from newest_rows where name = 'reference_arrivals'
          freshness:
            warn_after: {count: 3, period: day}

  - name: run
    schema: main
    tables:
      - name: scored_days
        description: The UTC days being built, and the moment at which they were copied.
      - name: reference_days
        description: >
          How many arrivals OpenSky listed for each airport and day that was pulled, and the most
          that it listed on any of the seven days before.
