# Controllers and clients find a broker through ZooKeeper, so it registers again in each new session.
include: regions.yaml

steps:
  - fault: partition paris/broker1 paris/zk
  - wait: 40s
  - query: SELECT SUM(amount) FROM orders_paris
    at: paris/controller
    errors: [420]

  - fault: heal
  - query: SELECT SUM(amount) FROM orders_paris
    at: paris/controller
    within: 15s
    rows: [[3]]
