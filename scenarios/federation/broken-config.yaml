# The cluster's config may ask for authentication, so no broker starts without having read it.
include: regions.yaml

steps:
  - znode: paris/CONFIGS/CLUSTER/paris
    data: "{ cut short"
  # A running broker has read it already.
  - query: SELECT SUM(amount) FROM orders
    rows: [[3]]

  - fault: restart paris/broker1
  - log: "The config of cluster 'paris' in ZooKeeper stops the start"
    within: 5s
  - query: SELECT SUM(amount) FROM orders
    status: 503

  - znode: paris/CONFIGS/CLUSTER/paris
    data: {id: paris, simpleFields: {pinot.broker.default.query.limit: "1"}}
  - fault: restart paris/broker1
  - query: SELECT amount FROM orders ORDER BY amount
    within: 5s
    rows: [[1]]
