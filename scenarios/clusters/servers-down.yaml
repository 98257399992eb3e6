# Which servers are down?
include: shops.yaml

steps:
  - fault: crash lima/server2
  - query: |
      SELECT shard_name, host_name FROM system.clusters
      WHERE cluster = 'world' AND NOT is_active
    rows: [[lima, lima/server2]]
    within: 45s
