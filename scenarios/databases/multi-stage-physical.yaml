# Each mix of the Database header, SET database and a prefix: multi-stage queries on a physical table.
include: teams.yaml
defaults:
  options: {useMultistageEngine: true}

steps:
  - query: SELECT SUM(amount) FROM orders
    rows: [[1]]
  - query: SELECT SUM(amount) FROM shop.orders
    errors: [190]
  - query: SELECT SUM(amount) FROM orders
    database: shop
    rows: [[10]]
  - query: SELECT SUM(amount) FROM shop.orders
    database: shop
    rows: [[10]]
  - query: SELECT SUM(amount) FROM orders
    database: default
    rows: [[1]]
  - query: SELECT SUM(amount) FROM lab.orders
    database: shop
    errors: [190]
  - query: SELECT SUM(amount) FROM shop.orders
    database: default
    errors: [190]
  - query: SET database='shop'; SELECT SUM(amount) FROM orders
    rows: [[10]]
  - query: SET database='shop'; SELECT SUM(amount) FROM shop.orders
    rows: [[10]]
  - query: SET database='default'; SELECT SUM(amount) FROM orders
    rows: [[1]]
  - query: SET database='shop'; SELECT SUM(amount) FROM lab.orders
    errors: [190]
  - query: SET database='shop'; SELECT SUM(amount) FROM orders
    database: shop
    rows: [[10]]
  - query: SET database='shop'; SELECT SUM(amount) FROM shop.orders
    database: shop
    rows: [[10]]
  - query: SET database='shop'; SELECT SUM(amount) FROM lab.orders
    database: shop
    errors: [190]
  - query: SET database='lab'; SELECT SUM(amount) FROM orders
    database: shop
    errors: [700]
    message: Database context mismatch
  - query: SET database='lab'; SELECT SUM(amount) FROM shop.orders
    database: shop
    errors: [700]
    message: Database context mismatch
  - query: SET database='lab'; SELECT SUM(amount) FROM lab.orders
    database: shop
    errors: [700]
    message: Database context mismatch
  - query: SELECT SUM(amount) FROM orders
    database: nowhere
    errors: [190]
