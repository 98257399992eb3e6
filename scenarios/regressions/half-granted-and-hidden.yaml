# A grant of one half holds for listings, cancels and routes as it does for queries. A multi-stage
# query does not tell a user without a grant whether a table exists.
config:
  pinot.broker.access.control.class: org.apache.pinot.broker.broker.BasicAuthAccessControlFactory
  pinot.broker.access.control.principals: clerk
  pinot.broker.access.control.principals.clerk.password: c
  pinot.broker.access.control.principals.clerk.tables: orders_OFFLINE
clusters:
  main:
    tables:
      orders: {columns: {amount: LONG}, rows: [[1]]}
faults:
  - slow main/servers 4s

steps:
  - query: SET clientQueryId='job'; SELECT SUM(amount) FROM orders_OFFLINE
    headers: &clerk {Authorization: Basic Y2xlcms6Yw==}
    as: job
  - {http: GET /queries, at: main/broker1, headers: *clerk, text: FROM orders_OFFLINE}
  - {http: DELETE /queryClient/job, headers: *clerk}
  - {await: job, errors: [503]}
  - {http: GET /debug/routingTable/orders_OFFLINE, at: main/broker1, headers: *clerk, text: orders_0}
  - {http: GET /debug/routingTable/orders, at: main/broker1, headers: *clerk, status: 403}
  - {query: SET useMultistageEngine=true; SELECT * FROM orders, headers: *clerk, status: 403}
  - {query: SET useMultistageEngine=true; SELECT * FROM absent, headers: *clerk, status: 403}
