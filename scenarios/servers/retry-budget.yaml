# Retries draw on a budget, so that they cannot multiply the load on servers that are overloaded.
clusters:
  main:
    servers: 12
    tables:
      events:  # Each server has every segment.
        columns: {amount: LONG}
        segments: 128
        replicas: 12
        rows: [
          [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
          [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
          [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
          [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
          [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
          [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
          [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
          [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1]]

steps:
  # Asking three more replicas for each segment would take some 300 requests. It stops near 200.
  - fault: fail main/servers 235
  - query: SELECT SUM(amount) FROM events
    rows: none
    errors: [235]
  - fault: heal

  # Too little is left to make up for three servers.
  - fault: fail main/server1 235
  - fault: fail main/server2 235
  - fault: fail main/server3 235
  - query: SELECT SUM(amount) FROM events
    errors: [235]

  - wait: 2s
  - query: SELECT SUM(amount) FROM events
    rows: [[128]]
