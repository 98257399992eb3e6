# A partition's segments are read on one server, and move to the next one together.
clusters:
  main:
    servers: 2
    tables:
      accounts:
        columns: {amount: LONG}
        table_config: {routing: {instanceSelectorType: strictReplicaGroup}}
        rows: [[1], [10]]
        segments: 2
        replicas: 2

steps:
  - query: SELECT COUNT(DISTINCT $hostName), SUM(amount) FROM accounts
    rows: [[1, 11]]

  # Queries take the replicas in turn, so one of these two meets the fault.
  - fault: fail main/server1 235
  - query: SELECT $hostName, SUM(amount) FROM accounts GROUP BY $hostName
    rows: [[main/server2, 11]]
  - query: SELECT $hostName, SUM(amount) FROM accounts GROUP BY $hostName
    rows: [[main/server2, 11]]
