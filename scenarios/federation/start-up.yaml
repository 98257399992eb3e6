# A broker waits at most five seconds for its remotes, and takes the others in when they appear.
include: regions.yaml
defaults:
  options: {enableMultiClusterRouting: true}
faults:
  - partition paris lima

steps:
  - log: "[multi-cluster] Starting multi-cluster broker"
  - log: "[multi-cluster] Connected to remote cluster 'tokyo' at ZK: "
  - log: "[multi-cluster] Failed to connect to cluster 'lima'"
  - log: "[multi-cluster] The following clusters are unavailable: [lima]"
  - log: "[multi-cluster] Multi-cluster broker started successfully"
  - query: SELECT SUM(amount) FROM orders
    rows: [[33]]
    errors: [510]

  - fault: heal
  - query: SELECT SUM(amount) FROM orders
    within: 15s
    rows: [[133]]
  - log: "[multi-cluster] Connected to remote cluster 'lima' at ZK: "
