# The replicas of a segment run different releases. Each request, a second one too, is in the terms
# of the server that gets it.
include: two-servers.yaml
config:
  cuvee.server.version: 1.5.1, 1.4.0

steps:
  - fault: fail main/server1 235 times 1
  - query: SELECT sumLong(amount), minLong(amount) FROM mirrored
    rows: [[11, 1]]
  - fault: fail main/server2 235 times 1
  - query: SELECT sumLong(amount), maxLong(amount) FROM mirrored
    rows: [[11, 10]]
  - fault: heal

  # What only one replica can run goes to that one, and is not retried on the other.
  - query: SELECT SUM(amount) FROM mirrored WHERE arrayLength($partitionId) = 1
    rows: [[11]]
    response: {numServersQueried: 1}
  - fault: fail main/server1 235
  - query: SELECT SUM(amount) FROM mirrored WHERE arrayLength($partitionId) = 1
    rows: none
    errors: [235]
