# A count over stored HyperLogLogs takes their size, here a log2m of 4. The sketches and the counts are
# a running Pinot's, of the ids 1 and 2 and of the ids 2 to 4.
clusters:
  main:
    servers: 2
    tables:
      visits:
        columns: {day: INT, users: BYTES}
        segments: 2
        rows:
          - [1, "000000040000000c020000000000080000000000"]
          - [2, "000000040000000c000000000600880000000000"]
      mixed:
        columns: {users: BYTES}
        rows: [["000000040000000c020000000000080000000000"], ["0000000500000018000000000400000000100000002000400000000000000000"]]
steps:
  - query: SELECT distinctCountHLL(users), distinctCountRawHLL(users) FROM visits
    rows: [[5, "000000040000000c020000000600880000000000"]]
  # The server that has no such row sends an empty sketch of the default size.
  - {query: SELECT distinctCountHLL(users) FROM visits WHERE day + 1 = 3, rows: [[3]]}
  - query: SELECT distinctCountHLL(users) FROM (SELECT * FROM visits ORDER BY day LIMIT 9)
    options: {useMultistageEngine: true}
    rows: [[5]]
  - {query: SELECT distinctCountHLL(users) FROM mixed, errors: [200]}
