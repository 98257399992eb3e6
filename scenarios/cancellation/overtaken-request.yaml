# A cancel that reaches a server before its request does is sent again.
config:
  pinot.server.enable.query.cancellation: true
  pinot.broker.timeoutMs: 60000
clusters:
  main:
    servers: 6
    tables:
      orders: {columns: {amount: LONG}, rows: [[1], [2], [3], [4], [5], [6]], segments: 6}

steps:
  - query: SELECT SUM(amount) FROM orders
    rows: [[21]]
  - fault: slow main/servers 50s

  # When the long delay ends, each request takes the whole second. Some cancels are luckier.
  - fault: delay main/broker1 main/servers 1ms jitter 1s
  - fault: delay main/broker1 main/servers 10s for 20ms
  - query: SET clientQueryId='late'; SELECT SUM(amount) FROM orders
    as: late
  - query: SET clientQueryId='late'; SELECT MAX(amount) FROM orders
    as: twin
  - wait: 20ms
  - http: DELETE /queryClient/late
  - {await: late, errors: [503], faster_than: 100ms}
  - {await: twin, errors: [503]}

  - wait: 10s
  - {http: GET /queries/id, at: main/server1, json: []}
  - {http: GET /queries/id, at: main/server2, json: []}
  - {http: GET /queries/id, at: main/server3, json: []}
  - {http: GET /queries/id, at: main/server4, json: []}
  - {http: GET /queries/id, at: main/server5, json: []}
  - {http: GET /queries/id, at: main/server6, json: []}
