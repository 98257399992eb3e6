# A segment with no replica online is named in every answer that lacks it.
include: two-servers.yaml

steps:
  - fault: offline main/mirrored mirrored_1
  - query: SELECT SUM(amount) FROM mirrored
    rows: [[1]]
    errors: [305]
    message: mirrored_1

  - fault: heal
  - query: SELECT SUM(amount) FROM mirrored
    within: 15s
    rows: [[11]]
