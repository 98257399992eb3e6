# Names match in any case, but never across two databases that differ in case alone.
clusters:
  main:
    tables:
      shop.orders: {columns: {amount: LONG}, rows: [[1]]}
      shop.returns: {columns: {amount: LONG}, rows: [[2]]}
      Shop.orders: {columns: {amount: LONG}, rows: [[10]]}

steps:
  - query: SELECT SUM(amount) FROM RETURNS
    database: shop
    rows: [[2]]
  - query: SELECT SUM(amount) FROM orders
    database: Shop
    rows: [[10]]
  - query: SELECT SUM(amount) FROM returns
    database: Shop
    errors: [190]
  - query: SELECT SUM(amount) FROM Shop.orders
    database: shop
    errors: [190]
