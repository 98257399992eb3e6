# A server keeps a replaced segment for a minute, and its keys still count. No broker can know that.
clusters:
  main:
    tables:
      payments_REALTIME:
        schema:
          dimensionFieldSpecs: [{name: reference, dataType: STRING}]
          primaryKeyColumns: [reference]
        table_config: {dedupConfig: {dedupEnabled: true}}
        segments: 2
        rows: [[a], [b]]

steps:
  - load: main/payments_REALTIME
    segment: payments_2
    replaces: [payments_1]
    rows: [[b]]
  - query: SELECT COUNT(*) FROM payments
    model: SELECT COUNT(*) FROM payments
    rows: [[1]]
