# A segment that is still being loaded is counted and not flagged, but only for five minutes,
# and only by a broker that saw it being added.
clusters:
  main:
    brokers: 2
    tables:
      events: {columns: {amount: LONG}, rows: [[1]]}

steps:
  # The server never hears of the new segment.
  - fault: lag main/server1 10m
  - load: main/events
    rows: [[10]]
    as: upload
  - wait: 5s
  - query: SELECT SUM(amount) FROM events
    rows: [[1]]
    response: {numSegmentsLoading: 1}

  - fault: restart main/broker2
  - wait: 5s
  - query: SELECT SUM(amount) FROM events
    at: main/broker2
    rows: [[1]]
    errors: [305]

  - fault: heal
  - await: upload
  - query: SELECT SUM(amount) FROM events
    rows: [[11]]
