# Every answer says which clusters it lacks: empty answers and plans too.
include: regions.yaml
defaults:
  options: {enableMultiClusterRouting: true}
faults:
  - crash tokyo
  - crash lima

steps:
  - query: SELECT SUM(amount) FROM orders
    rows: [[3]]
    errors: [510]
    response:
      partialResult: true
      exceptions:
        - {errorCode: 510, message: Remote cluster 'lima' is not connected. Query results may be incomplete.}
        - {errorCode: 510, message: Remote cluster 'tokyo' is not connected. Query results may be incomplete.}
  - query: SELECT item FROM orders WHERE item = 'corn'
    rows: []
    errors: [510]
  - query: SELECT item FROM orders WHERE 1 = 0
    rows: []
    errors: [510]
  - query: EXPLAIN PLAN FOR SELECT COUNT(*) FROM orders
    errors: [510]

  # A lost remote is no reason to take this broker out of its load balancer.
  - http: GET /health
    at: paris/broker1
    text: OK
  - http: GET /metrics
    at: paris/broker1
    text:
      - cuvee_broker_cluster_available{cluster="paris",role="local"} 1
      - cuvee_broker_cluster_available{cluster="tokyo",role="remote"} 0
      - cuvee_broker_exceptions_total{code="510"} 8
