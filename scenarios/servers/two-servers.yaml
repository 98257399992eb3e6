# The cluster that the files in this folder start from. In each table, segment 0 is worth 1 and
# segment 1 is worth 10, and a query asks each server for one of them.
clusters:
  main:
    servers: 2
    tables:
      mirrored:  # Both servers have both segments.
        columns: {amount: LONG}
        rows: [[1], [10]]
        segments: 2
        replicas: 2
      single:  # server1 has segment 0, and server2 has segment 1.
        columns: {amount: LONG}
        rows: [[1], [10]]
        segments: 2
