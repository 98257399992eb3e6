# A merged segment and its parts are on the servers at the same time. Only one side is read.
include: two-servers.yaml

steps:
  - load: main/mirrored
    segment: merged
    rows: [[1], [10]]
    replaces: [mirrored_0, mirrored_1]
  - query: SELECT $segmentName, SUM(amount) FROM mirrored GROUP BY $segmentName
    rows: [[merged, 11]]
