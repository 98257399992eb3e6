# complete-or-flagged: it has no 510, but the broker has not heard from the ZooKeeper of east since 69.555ms
# Found by cuvee explore, on seed 1.
version: 1
seed: 1
broker: pinot
violates: [complete-or-flagged]
clusters:
  east:
    tables:
      sales_east:
        columns: {amount: LONG}
        rows: []
logical_tables:
  backed_up: [sales_east]
steps:
  - fault: cut east/broker1 east/zk
  - wait: 33.215s
  - query: SELECT COUNT(*) FROM "backed_up"
    model: SELECT COUNT(*) FROM "backed_up"
    errors: any
    status: any
