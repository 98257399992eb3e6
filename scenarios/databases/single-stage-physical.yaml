# Each mix of the Database header, SET database and a prefix: single-stage queries on a physical table.
include: teams.yaml

steps:
  - query: SELECT SUM(amount) FROM orders
    rows: [[1]]
  - query: SELECT SUM(amount) FROM "default".orders
    rows: [[1]]
  - query: SELECT SUM(amount) FROM shop.orders
    rows: [[10]]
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
    errors: [700]
    message: does not match database name 'shop' from header
  - query: SELECT SUM(amount) FROM "default".orders
    database: shop
    errors: [700]
    message: does not match database name 'shop' from header
  - query: SELECT SUM(amount) FROM shop.orders
    database: default
    errors: [700]
    message: does not match database name 'default' from header
  - query: SET database='shop'; SELECT SUM(amount) FROM orders
    errors: [700]
    message: Use the Database header or a table prefix
  - query: SET database='shop'; SELECT SUM(amount) FROM shop.orders
    rows: [[10]]
  - query: SET database='default'; SELECT SUM(amount) FROM orders
    rows: [[1]]
  - query: SET database='shop'; SELECT SUM(amount) FROM lab.orders
    errors: [700]
    message: Use the Database header or a table prefix
  - query: SET database='shop'; SELECT SUM(amount) FROM orders
    database: shop
    rows: [[10]]
  - query: SET database='shop'; SELECT SUM(amount) FROM shop.orders
    database: shop
    rows: [[10]]
  - query: SET database='shop'; SELECT SUM(amount) FROM lab.orders
    database: shop
    errors: [700]
    message: does not match database name 'shop' from header
  - query: SET database='lab'; SELECT SUM(amount) FROM orders
    database: shop
    errors: [700]
    message: Use the Database header or a table prefix
  - query: SET database='lab'; SELECT SUM(amount) FROM shop.orders
    database: shop
    errors: [700]
    message: Use the Database header or a table prefix
  - query: SET database='lab'; SELECT SUM(amount) FROM lab.orders
    database: shop
    errors: [700]
    message: does not match database name 'shop' from header
  - query: SELECT SUM(amount) FROM Shop.orders
    database: SHOP
    rows: [[10]]
  - query: SELECT SUM(amount) FROM orders
    database: nowhere
    errors: [190]
