# With ignoreMissingSegments a server keeps quiet about a segment that it lacks. The broker counts
# the segments that were read, so the answer is flagged all the same.
clusters:
  main:
    tables:
      events: {columns: {amount: LONG}, rows: [[1], [10]], segments: 2}

steps:
  - fault: lag main/broker1 5m
  - http: DELETE /segments/events_OFFLINE/events_1
  - wait: 70s
  - query: SET ignoreMissingSegments=true; SELECT SUM(amount) FROM events
    rows: none
    errors: [235]
    message: 1 of 2 segments
