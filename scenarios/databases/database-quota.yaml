# A database's query rate is shared among the live brokers of its cluster.
include: teams.yaml
clusters:
  paris: {brokers: 2}

steps:
  # One query in ten seconds for each broker.
  - http: POST /databases/shop/quotas?maxQueriesPerSecond=0.2
    database: shop
  - wait: 1s
  - query: SELECT SUM(amount) FROM shop.orders
    rows: [[10]]
  - query: SELECT SUM(amount) FROM shop.world
    rows: none
    errors: [429]
    message: "exceeds query quota for database: shop"
  - query: SELECT SUM(amount) FROM SHOP.orders
    errors: [429]
  - query: SELECT SUM(amount) FROM shop.orders
    at: paris/broker2
    rows: [[10]]
  - query: SELECT SUM(amount) FROM lab.orders
    rows: [[100]]

  # Another cluster's broker reads these rows under its own quotas.
  - query: SET enableMultiClusterRouting=true; SELECT SUM(amount) FROM shop.world
    at: tokyo/broker1
    rows: [[30]]

  - wait: 6s
  - query: SELECT SUM(amount) FROM shop.orders
    errors: [429]
  - wait: 4s
  - query: SELECT SUM(amount) FROM shop.orders
    rows: [[10]]

  # Alone, a broker has all of it: one in five seconds.
  - fault: stop paris/broker2
  - wait: 6s
  - query: SELECT SUM(amount) FROM shop.orders
    rows: [[10]]
  - query: SELECT SUM(amount) FROM shop.orders
    errors: [429]

  - http: POST /databases/shop/quotas
    database: shop
  - query: SELECT SUM(amount) FROM shop.orders
    within: 1s
    rows: [[10]]
