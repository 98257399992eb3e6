# Each mix of the Database header, SET database and a prefix: single-stage queries on a logical table.
include: teams.yaml
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  - query: SELECT SUM(amount) FROM world
    rows: [[3]]
  - query: SELECT SUM(amount) FROM "default".world
    rows: [[3]]
  - query: SELECT SUM(amount) FROM shop.world
    rows: [[30]]
  - query: SELECT SUM(amount) FROM world
    database: shop
    rows: [[30]]
  - query: SELECT SUM(amount) FROM shop.world
    database: shop
    rows: [[30]]
  - query: SELECT SUM(amount) FROM world
    database: default
    rows: [[3]]
  - query: SELECT SUM(amount) FROM lab.world
    database: shop
    errors: [700]
    message: does not match database name 'shop' from header
  - query: SELECT SUM(amount) FROM "default".world
    database: shop
    errors: [700]
    message: does not match database name 'shop' from header
  - query: SELECT SUM(amount) FROM shop.world
    database: default
    errors: [700]
    message: does not match database name 'default' from header
  - query: SET database='shop'; SELECT SUM(amount) FROM world
    errors: [700]
    message: Use the Database header or a table prefix
  - query: SET database='shop'; SELECT SUM(amount) FROM shop.world
    rows: [[30]]
  - query: SET database='default'; SELECT SUM(amount) FROM world
    rows: [[3]]
  - query: SET database='shop'; SELECT SUM(amount) FROM lab.world
    errors: [700]
    message: Use the Database header or a table prefix
  - query: SET database='shop'; SELECT SUM(amount) FROM world
    database: shop
    rows: [[30]]
  - query: SET database='shop'; SELECT SUM(amount) FROM shop.world
    database: shop
    rows: [[30]]
  - query: SET database='shop'; SELECT SUM(amount) FROM lab.world
    database: shop
    errors: [700]
    message: does not match database name 'shop' from header
  - query: SET database='lab'; SELECT SUM(amount) FROM world
    database: shop
    errors: [700]
    message: Use the Database header or a table prefix
  - query: SET database='lab'; SELECT SUM(amount) FROM shop.world
    database: shop
    errors: [700]
    message: Use the Database header or a table prefix
  - query: SET database='lab'; SELECT SUM(amount) FROM lab.world
    database: shop
    errors: [700]
    message: does not match database name 'shop' from header
  - query: SELECT SUM(amount) FROM Shop.world
    database: SHOP
    rows: [[30]]
