# A remote's last state is trusted for one session timeout, 30 seconds, and no longer.
include: regions.yaml
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  # A short break is never flagged, and neither is an expired session.
  - fault: partition paris/brokers tokyo/zk
  - wait: 19s
  - query: SELECT SUM(amount) FROM orders
    rows: [[133]]
  - fault: heal
  - wait: 15s
  - fault: expire paris/broker1 tokyo
  - query: SELECT SUM(amount) FROM orders
    rows: [[133]]

  # After a long one, tokyo's servers are left out although they could answer:
  # nobody knows any more which segments they should be asked for.
  - fault: partition paris/brokers tokyo/zk
  - load: tokyo/orders_tokyo
    rows: [[fish, 40]]
  - wait: 31s
  - query: SELECT SUM(amount) FROM orders
    rows: [[103]]
    errors: [510]
    message: Remote cluster 'tokyo' is not connected
    response: {numServersQueried: 2}

  - fault: heal
  - query: SELECT SUM(amount) FROM orders
    within: 15s
    rows: [[173]]
