# Each mix of the Database header, SET database and a prefix: multi-stage queries on a logical table.
include: teams.yaml
defaults:
  options: {useMultistageEngine: true, enableMultiClusterRouting: true}

steps:
  - query: SELECT SUM(amount) FROM world
    rows: [[3]]
  - query: SELECT SUM(amount) FROM shop.world
    errors: [190]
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
    errors: [190]
  - query: SELECT SUM(amount) FROM shop.world
    database: default
    errors: [190]
  - query: SET database='shop'; SELECT SUM(amount) FROM world
    rows: [[30]]
  - query: SET database='shop'; SELECT SUM(amount) FROM shop.world
    rows: [[30]]
  - query: SET database='default'; SELECT SUM(amount) FROM world
    rows: [[3]]
  - query: SET database='shop'; SELECT SUM(amount) FROM lab.world
    errors: [190]
  - query: SET database='shop'; SELECT SUM(amount) FROM world
    database: shop
    rows: [[30]]
  - query: SET database='shop'; SELECT SUM(amount) FROM shop.world
    database: shop
    rows: [[30]]
  - query: SET database='shop'; SELECT SUM(amount) FROM lab.world
    database: shop
    errors: [190]
  - query: SET database='lab'; SELECT SUM(amount) FROM world
    database: shop
    errors: [700]
    message: Database context mismatch
  - query: SET database='lab'; SELECT SUM(amount) FROM shop.world
    database: shop
    errors: [700]
    message: Database context mismatch
  - query: SET database='lab'; SELECT SUM(amount) FROM lab.world
    database: shop
    errors: [700]
    message: Database context mismatch
