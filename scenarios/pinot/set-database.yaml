# A single-stage query ignores SET database, and reads the default database's table.
broker: pinot
violates: [isolation, complete-or-flagged]
clusters:
  main:
    tables:
      sales: {columns: {amount: LONG}, rows: [[1]]}
      shop.sales: {columns: {amount: LONG}, rows: [[10]]}

steps:
  - {query: "SET database='shop'; SELECT SUM(amount) FROM sales", rows: [[1]]}
