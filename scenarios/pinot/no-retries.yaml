# Pinot asks no other replica, and goes on choosing a server that fails.
include: two-regions.yaml

steps:
  - fault: fail west/server1 211
  - {query: SELECT COUNT(*) FROM backed_up, rows: [[2]], errors: [211]}
  - {query: SELECT COUNT(*) FROM backed_up, rows: [[2]], errors: [211]}
