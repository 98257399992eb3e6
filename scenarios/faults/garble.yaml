# A reply that cannot be decoded, from a server and from a broker.
include: ../two-coasts.yaml

steps:
  - fault: garble west/server2 times 1
  - query: SELECT SUM(revenue) FROM sales
    rows: [[330]]
    errors: [500]

  - fault: garble east/broker1 times 1
  - http: POST /query/sql
    at: east/broker1
    body: {sql: SELECT COUNT(*) FROM sales}
    text: '"columnNames":["'
  - query: SELECT SUM(revenue) FROM sales
    within: 5s
    rows: [[4330]]
