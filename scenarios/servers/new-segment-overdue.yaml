# A new segment that is still not online after five minutes is reported like any other.
clusters:
  main:
    tables:
      events: {columns: {amount: LONG}, rows: [[1]]}

steps:
  - fault: lag main/server1 10m
  - load: main/events
    rows: [[10]]
    status: any  # It gives up after a minute.
  - wait: 3m55s
  - query: SELECT SUM(amount) FROM events
    rows: [[1]]
  - wait: 10s
  - query: SELECT SUM(amount) FROM events
    rows: [[1]]
    errors: [305]
    message: events_1
