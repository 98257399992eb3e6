# Pinot federates only under its multi-cluster starter class. So does this broker, with a warning.
include: regions.yaml
config:
  pinot.broker.startable.class: org.apache.pinot.broker.broker.helix.HelixBrokerStarter

steps:
  - log: pinot.remote.cluster.names is set, but this broker serves one cluster only
  - query: SELECT SUM(amount) FROM orders
    rows: [[3]]
