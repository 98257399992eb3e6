# Two real clusters and a fake one. test_real_clusters.py loads the first two, and puts in their
# addresses.
config: {zk.client.session.timeout.ms: 6000}
defaults:
  options: {enableMultiClusterRouting: true, timeoutMs: 3000}
clusters:
  east: {zookeeper: "east-zk:2181", brokers: 1}
  west: {zookeeper: "west-zk:2181"}
  planned:
    tables:
      visits_planned: {columns: {id: INT}, rows: [[4]]}
logical_tables:
  all_visits: [visits_planned, visits_east, visits_west]

steps:
  - {query: SELECT SUM(id) FROM visits, rows: [[3]], within: 15s}
  - {query: SELECT SUM(id) FROM all_visits, at: planned/broker1, rows: [[7]], within: 15s}

  - fault: partition east west
  - {query: SELECT SUM(id) FROM visits, rows: [[1]], errors: [427]}
  - {query: SELECT SUM(id) FROM visits, rows: [[1]], errors: [510], within: 20s}
  - {query: SELECT SUM(id) FROM all_visits, at: planned/broker1, rows: [[7]]}
  - fault: heal
  - {query: SELECT SUM(id) FROM visits, rows: [[3]], within: 15s}

  - fault: refuse planned west/servers
  - {query: SELECT SUM(id) FROM all_visits, at: planned/broker1, rows: [[5]], errors: [425, 427]}
  - fault: heal west
  - fault: partition planned east/zk
  - {query: SELECT SUM(id) FROM all_visits, at: planned/broker1, rows: [[7]]}
  - {query: SELECT SUM(id) FROM all_visits, at: planned/broker1, rows: [[6]], errors: [510], within: 20s}
  - fault: isolate planned
  - {query: SELECT SUM(id) FROM all_visits, at: planned/broker1, rows: [[4]], errors: [510], within: 20s}
  - fault: heal
  - {query: SELECT SUM(id) FROM all_visits, at: planned/broker1, rows: [[7]], within: 15s}
