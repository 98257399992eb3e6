# A multi-stage query counts once against a quota, however many tables it reads.
include: teams.yaml
defaults:
  database: shop
  options: {useMultistageEngine: true}

steps:
  - http: POST /databases/shop/quotas?maxQueriesPerSecond=0.1
    database: shop
  - wait: 1s
  - query: SELECT COUNT(*) FROM orders a JOIN world b ON a.amount = b.amount
    rows: [[1]]
  - query: SELECT COUNT(*) FROM world
    rows: none
    errors: [429]
