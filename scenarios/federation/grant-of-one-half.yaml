# A user who is granted orders_OFFLINE may read that half of the table, and not the whole.
config:
  pinot.broker.access.control.class: org.apache.pinot.broker.broker.BasicAuthAccessControlFactory
  pinot.broker.access.control.principals: clerk
  pinot.broker.access.control.principals.clerk.password: c
  pinot.broker.access.control.principals.clerk.tables: orders_OFFLINE
clusters:
  main:
    tables:
      orders_OFFLINE: {columns: {amount: LONG, day: INT}, time_column: day, rows: [[1, 19000]]}
      orders_REALTIME: {columns: {amount: LONG, day: INT}, time_column: day, rows: [[10, 19001]]}

steps:
  - {query: SELECT SUM(amount) FROM orders, headers: &clerk {Authorization: Basic Y2xlcms6Yw==}, status: 403}
  - {query: SELECT SUM(amount) FROM orders_REALTIME, headers: *clerk, status: 403}
  - {query: SELECT SUM(amount) FROM orders_OFFLINE, headers: *clerk, rows: [[1]]}
