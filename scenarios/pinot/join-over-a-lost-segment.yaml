# complete-or-flagged: it is not flagged, but its rows are wrong
# Found by cuvee explore, on seed 18.
version: 1
seed: 18
broker: pinot
violates: [complete-or-flagged]
clusters:
  west:
    tables:
      sales_west:
        columns: {amount: LONG}
        rows: [[10]]
      mirrored:
        columns: {amount: LONG}
        rows: [[10]]
logical_tables:
  sales: [sales_west]
  backed_up: [mirrored]
steps:
  - fault: offline west/mirrored_OFFLINE
  - query: SELECT COUNT(*) FROM (SELECT a.amount AS v0, b.amount AS v1, b.amount AS v2 FROM (SELECT * FROM sales WHERE amount = 10) a JOIN "backed_up" b ON a.amount = b.amount) r
    model: SELECT COUNT(*) FROM (SELECT a.amount AS v0, b.amount AS v1, b.amount AS v2 FROM (SELECT * FROM sales WHERE amount = 10) a JOIN "backed_up" b ON a.amount = b.amount) r
    options: {enableNullHandling: true, useMultistageEngine: true}
    errors: any
    status: any
