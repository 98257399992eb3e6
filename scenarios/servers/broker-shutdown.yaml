# A broker that is told to stop leaves the cluster and fails /health at once, and serves on until
# those who send it queries have had time to notice.
config:
  pinot.broker.delayShutdownTimeMs: 10000
clusters:
  main:
    brokers: 2
    tables:
      stock: {columns: {amount: LONG}, rows: [[1]]}

steps:
  # Set off by an event, a stop does not hold up the steps.
  - fault: stop main/broker1
    on: main/broker1 query.end
  - {query: SELECT SUM(amount) FROM stock, at: main/broker1, rows: [[1]]}
  - {http: GET /health, at: main/broker1, status: 503, text: SHUTTING_DOWN}
  - wait: 500ms
  - {http: GET /tables/stock/livebrokers, json: ["${main/broker2.id}"]}
  - {query: SELECT SUM(amount) FROM stock, at: main/broker1, rows: [[1]]}

  # It still follows the cluster, and a new session does not register it again.
  - {load: main/stock, rows: [[10]]}
  - {query: SELECT SUM(amount) FROM stock, at: main/broker1, rows: [[11]]}
  - fault: expire main/broker1 main
  - wait: 4s
  - {http: GET /tables/stock/livebrokers, json: ["${main/broker2.id}"]}

  # A query that is running when the delay ends is answered. A new one is refused.
  - fault: slow main/servers 8s
  - {query: SELECT SUM(amount) FROM stock, at: main/broker1, as: last}
  - wait: 6s
  - {http: "GET /query/sql?sql=SELECT+1", at: main/broker1, status: 503}
  - {await: last, rows: [[11]]}

  - fault: heal
  - {http: GET /health, at: main/broker1, within: 5s}
  - http: GET /tables/stock/livebrokers
    within: 1s
    text: ${main/broker1.id}
