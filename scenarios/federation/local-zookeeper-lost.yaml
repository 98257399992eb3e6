# Without its own ZooKeeper a broker answers from the last state, and says so.
include: regions.yaml

steps:
  - fault: partition paris/brokers paris/zk
  - wait: 31s
  - query: SELECT SUM(amount) FROM orders_paris
    rows: [[3]]
    errors: [510]
    message: Cluster 'paris' is not connected. Query results may be incomplete.
  - query: SET enableMultiClusterRouting=true; SELECT SUM(amount) FROM orders
    rows: [[133]]
    errors: [510]
  - http: GET /health
    at: paris/broker1

  # A broker that has never read its cluster serves nothing.
  - fault: restart paris/broker1
  - wait: 10s
  - http: GET /health
    at: paris/broker1
    status: 503

  - fault: heal
  - http: GET /health
    at: paris/broker1
    within: 15s
  - query: SELECT SUM(amount) FROM orders_paris
    rows: [[3]]
