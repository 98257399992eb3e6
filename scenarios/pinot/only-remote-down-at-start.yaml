# complete-or-flagged: it has no 510, but the broker has not heard from the ZooKeeper of east since it started
# Found by cuvee explore, on seed 137. The crash had an end, which Pinot would have waited for.
version: 1
seed: 137
broker: pinot
violates: [complete-or-flagged]
clusters:
  east:
    tables:
      sales_east:
        columns: {amount: LONG}
        rows: []
  west:
    tables:
      mirrored:
        columns: {amount: LONG}
        rows: []
logical_tables:
  backed_up: [sales_east, mirrored]
faults: [crash east/zk1]
steps:
  - query: SELECT COUNT(*) FROM "backed_up"
    model: SELECT COUNT(*) FROM "backed_up"
    at: west/broker1
    options: {enableMultiClusterRouting: true}
    errors: any
    status: any
