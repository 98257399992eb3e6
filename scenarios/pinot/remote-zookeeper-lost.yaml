# complete-or-flagged: it has no 510, but the broker has not heard from the ZooKeeper of west since 230.438ms
# Found by cuvee explore, on seed 36.
version: 1
seed: 36
broker: pinot
violates: [complete-or-flagged]
clusters:
  east:
    {}
  west:
    tables:
      mirrored:
        columns: {amount: LONG}
        rows: []
logical_tables:
  backed_up: [mirrored]
steps:
  - fault: refuse east/broker1 west/zk
  - wait: 33.082s
  - query: SELECT COUNT(*) FROM "backed_up" OPTION(enableMultiClusterRouting=true)
    model: SELECT COUNT(*) FROM "backed_up"
    errors: any
    status: any
