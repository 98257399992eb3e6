# Each shard cuts a hybrid table at its own boundary, and a column takes its widest type.
config:
  cuvee.remote_servers.world: oslo,lima
clusters:
  oslo:
    tables:
      visits: {columns: {day: INT, hits: INT}, time_column: day, rows: [[20001, 1], [20002, 2]]}
      visits_REALTIME: {columns: {day: INT, hits: INT}, time_column: day, rows: [[20001, 1], [20002, 3]]}
      own: {columns: {_shard_num: INT}, rows: [[70]]}
  lima:
    servers: 2
    tables:
      visits:
        columns: {day: INT, hits: LONG}
        time_column: day
        rows: [[20004, 5000000000], [20005, 10]]
        replicas: 2
      visits_REALTIME: {columns: {day: INT, hits: LONG}, time_column: day, rows: [[20004, 7], [20005, 20]]}

steps:
  - query: SELECT day, hits FROM cluster(world, visits) ORDER BY day
    model: SELECT day, hits FROM "cluster(world, visits)" ORDER BY day LIMIT 10
    types: [INT, LONG]
    rows: [[20001, 1], [20002, 3], [20004, 5000000000], [20005, 20]]
  - query: SELECT _shard_num, day FROM clusterAllReplicas(world, visits)
    rows: [[1, 20001], [1, 20002], [2, 20004], [2, 20005], [3, 20004]]
  - {query: "SELECT COUNT(*) FROM cluster(world, visits_REALTIME)", rows: [[4]]}
  - {query: "SELECT _shard_num FROM cluster(default, own)", rows: [[70]]}
