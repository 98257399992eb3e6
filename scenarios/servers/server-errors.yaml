# Some errors belong to one server, and another replica is asked. Others are passed on.
include: two-servers.yaml

steps:
  - fault: fail main/server1 235
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]]}
  - {query: SELECT SUM(amount) FROM single, rows: [[10]], errors: [235]}
  - fault: heal

  - fault: fail main/server1 230
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]]}
  - {query: SELECT SUM(amount) FROM single, rows: [[10]], errors: [230]}
  - fault: heal

  # A query that fails on one server would fail on the next.
  - fault: fail main/server1 200
  - {query: SELECT SUM(amount) FROM mirrored, errors: [200], response: {numSegmentsQueried: 1}}
  - fault: heal

  - fault: fail main/server1 211
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]]}
  - {query: SELECT SUM(amount) FROM single, rows: [[10]], errors: [211]}
  - fault: heal

  # When no server answers there is no result table.
  - fault: fail main/servers 210
  - {query: SELECT SUM(amount) FROM mirrored, rows: none, errors: [210]}
