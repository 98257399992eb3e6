# A query leaves its own cluster only when it asks to, and only through a logical table.
include: regions.yaml

steps:
  - query: SELECT SUM(amount) FROM orders
    rows: [[3]]
    response: {numServersQueried: 1}
  - query: SET enableMultiClusterRouting=true; SELECT SUM(amount) FROM orders
    rows: [[133]]
    response: {numServersQueried: 3, partialResult: false, tablesQueried: [orders]}
  - query: SELECT SUM(amount) FROM orders OPTION(enableMultiClusterRouting=true)
    at: lima/broker1
    rows: [[133]]

  # The SQL has the last word.
  - query: SET enableMultiClusterRouting=false; SELECT SUM(amount) FROM orders
    options: {enableMultiClusterRouting: true}
    rows: [[3]]

  - query: SET enableMultiClusterRouting=1; SELECT SUM(amount) FROM orders
    rows: none
    errors: [700]
    message: must be true or false
  - query: SET enableMultiClusterRouting=true; SELECT * FROM orders_paris
    rows: none
    errors: [700]
    message: Physical table 'orders_paris' cannot be queried with enableMultiClusterRouting=true
  - query: SELECT * FROM orders_tokyo
    errors: [190]

  # Without the option, the loss of the remotes goes unnoticed.
  - fault: isolate paris
  - wait: 35s
  - query: SELECT SUM(amount) FROM orders
    rows: [[3]]
    faster_than: 100ms
