# Where does a segment live?
include: shops.yaml

steps:
  - query: |
      SELECT cluster, host, state, rows FROM system.segments
      WHERE table = 'orders_OFFLINE' AND segment = 'orders_2'
    rows: [[lima, lima/server1, ONLINE, 1], [lima, lima/server3, ONLINE, 1]]
