# Pinot's broker has neither cluster() nor the system tables.
broker: pinot
clusters:
  main:
    tables:
      orders: {columns: {amount: LONG}, rows: [[1]]}

steps:
  - {query: "SELECT * FROM cluster('default', default.orders)", errors: [700], message: "Pinot's broker"}
  - {query: SELECT * FROM system.clusters, errors: [190]}
