# A query whose client has gone is stopped, on the servers too. Here the client is the controller,
# which has passed the query on.
include: two-servers.yaml
config:
  pinot.server.enable.query.cancellation: true

steps:
  - fault: slow main/servers 8s
  - query: SELECT SUM(amount) FROM single
    at: main/controller
    as: orphan
  - wait: 200ms
  - http: GET /metrics
    at: main/broker1
    text: cuvee_broker_queries_running 1

  - fault: crash main/controller
  - await: orphan
    status: none
  - http: GET /metrics
    at: main/broker1
    within: 1s
    text:
      - cuvee_broker_queries_running 0
      - cuvee_broker_exceptions_total{code="503"} 1
