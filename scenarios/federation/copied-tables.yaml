# Two clusters have a table of one name. The multiCluster flag says whether both count.
clusters:
  paris:
    tables:
      stock: {columns: {amount: LONG}, rows: [[1]]}
  tokyo:
    tables:
      stock: {columns: {amount: LONG}, rows: [[10]]}
logical_tables:
  all_stock: [stock]
  own_stock: [{table: stock, multiCluster: false}]
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  - query: SELECT SUM(amount) FROM all_stock
    rows: [[11]]
  - query: SELECT SUM(amount) FROM own_stock
    rows: [[1]]

  # A table that needs no remote is not flagged for the loss of one.
  - fault: crash tokyo
  - wait: 35s
  - query: SELECT SUM(amount) FROM own_stock
    rows: [[1]]
  - query: SELECT SUM(amount) FROM all_stock
    rows: [[1]]
    errors: [510]
