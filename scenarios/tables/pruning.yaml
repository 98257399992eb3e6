# The broker asks only for the segments whose times or partitions can match, so a narrow query
# does not notice the loss of the others.
clusters:
  east:
    servers: 3
    tables:
      visits:
        columns: {day: STRING, page: STRING}
        time_column: day
        segments: 3
        rows:
          - [2026-01-01, a]
          - [2026-01-02, b]
          - [2026-01-03, c]
          - [2026-01-04, d]
          - [2026-01-05, e]
          - [2026-01-06, f]
      accounts:
        columns: {id: INT, owner: STRING}
        segments: 3
        rows: [[0, a], [3, b], [1, c], [-2, d], [2, e], [5, f]]
        table_config:
          tableIndexConfig:
            segmentPartitionConfig:
              columnPartitionMap: {id: {functionName: Modulo, numPartitions: 3}}
      # Pinot's own table config must ask for pruning by time.
      unasked:
        columns: {at: LONG}
        segments: 2
        rows: [[1], [2]]
        table_config: {segmentsConfig: {timeColumnName: at}}
      gaps:
        columns: {at: LONG}
        time_column: at
        segments: 2
        rows: [[null], [10], [20], [30]]

steps:
  - query: SELECT page FROM visits WHERE day > '2026-01-02' AND day < '2026-01-05' ORDER BY page
    rows: [[c], [d]]
    response: {numSegmentsQueried: 1, numSegmentsPrunedByBroker: 2}
  - query: SELECT page FROM visits WHERE day = '2026-01-02' OR day >= '2026-01-06' ORDER BY page
    rows: [[b], [f]]
    response: {numSegmentsQueried: 2, numSegmentsPrunedByBroker: 1}
  - query: SELECT COUNT(*) FROM visits WHERE day > '2027-01-01'
    rows: [[0]]
    response: {numServersQueried: 0, numSegmentsPrunedByBroker: 3}
  # As text, 2026-1-1 comes after every day of January.
  - query: SELECT COUNT(*) FROM visits WHERE day < '2026-1-1'
    rows: [[6]]
  - query: SELECT COUNT(*) FROM visits WHERE day = '2026-01-01' OR page = 'f'
    rows: [[2]]
  - query: SELECT COUNT(*) FROM visits WHERE NOT day <= '2026-01-02'
    rows: [[4]]

  - query: SELECT owner FROM accounts WHERE id = -2
    rows: [[d]]
    response: {numSegmentsQueried: 1, numSegmentsPrunedByBroker: 2}
  - query: SELECT owner FROM accounts WHERE id IN (3, 5) ORDER BY owner
    options: {useMultistageEngine: true}
    rows: [[b], [f]]
    response: {numSegmentsQueried: 2}
  - query: SELECT COUNT(*) FROM accounts WHERE id > 1
    rows: [[3]]
    response: {numSegmentsPrunedByBroker: 0}

  - query: SELECT COUNT(*) FROM unasked WHERE "at" = 2
    rows: [[1]]
    response: {numSegmentsPrunedByBroker: 0}
  # A null reads as the least LONG, far outside the times that its segment has.
  - query: SELECT COUNT(*) FROM gaps WHERE "at" < 5
    rows: [[1]]

  - fault: offline east/visits visits_0
  - query: SELECT COUNT(*) FROM visits WHERE day >= '2026-01-03'
    rows: [[4]]
  - query: SELECT COUNT(*) FROM visits WHERE day >= '2026-01-02'
    rows: [[4]]
    errors: [305]
    within: 2s

  # A server that a pruned query needs is still named.
  - fault: crash east/server2
  - query: SELECT COUNT(*) FROM visits WHERE day >= '2026-01-03'
    errors: [425, 427]
    message: server2
