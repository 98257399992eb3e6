# A dedup table keeps the first row of each key.
clusters:
  main:
    servers: 2
    tables:
      payments_REALTIME:
        schema:
          primaryKeyColumns: [reference]
          dimensionFieldSpecs: [{name: reference, dataType: STRING}, {name: amount, dataType: INT}]
        table_config:
          dedupConfig: {dedupEnabled: true}
        rows: [[a, 1], [b, 10], [a, 100], [c, 1000]]
        segments: 2

steps:
  - load: main/payments_REALTIME
    rows: [[c, 5], [d, 10000]]
  - query: SELECT COUNT(*), SUM(amount) FROM payments
    model: SELECT COUNT(*), TOTAL(amount) FROM payments
    rows: [[4, 11011]]
    response: {totalDocs: 4}

  # The first row stays the first, although the controller's clock has gone back.
  - fault: skew main/controller -48h
  - load: main/payments_REALTIME
    rows: [[a, 7], [d, 7]]
  - query: SELECT COUNT(*), SUM(amount) FROM payments
    rows: [[4, 11011]]
