# A multi-stage query is listed and cancelled as any other, in the database that it sets.
include: slow-cities.yaml
defaults:
  options: {useMultistageEngine: true, clientQueryId: job}

steps:
  - query: SELECT COUNT(*) FROM world a JOIN world b ON a.amount = b.amount
    as: join
  - query: SET enableMultiClusterRouting=false; SET database='shop'; SELECT SUM(amount) FROM orders
    as: shop
  - wait: 200ms
  - http: DELETE /queryClient/job
    database: default
  - {await: join, rows: none, errors: [503], faster_than: 1s, response: {clientRequestId: job}}
  - {http: GET /queries/id, at: tokyo/server1, json: []}
  - {http: GET /queries/id, at: tokyo/server2, json: []}
  - {await: shop, rows: [[100]]}
