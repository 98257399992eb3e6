# With a Database header, only that database's queries are listed and cancelled.
include: slow-cities.yaml
defaults:
  options: {enableMultiClusterRouting: false, clientQueryId: twin}

steps:
  - query: SELECT SUM(amount) FROM orders
    as: plain
  - query: SELECT SUM(amount) FROM orders
    at: tokyo/broker1
    as: remote
  - query: SELECT SUM(amount) FROM shop.orders
    at: paris/broker2
    as: shop
  - http: GET /queries
    at: paris/broker1
    database: shop
    text: "{}"
  - http: GET /queries
    database: shop
    json: {"${shop.broker}": {"${shop.id}": SELECT SUM(amount) FROM shop.orders}}
  - http: DELETE /query/${plain.broker}/${plain.id}
    database: shop
    status: 404
  - http: DELETE /queryClient/twin
    database: lab
    status: 404
  - http: DELETE /queryClient/twin
    database: shop
  - {await: shop, errors: [503]}
  - {await: plain, rows: [[1]]}
  - {await: remote, rows: [[10]]}

  # Without the header, any database's.
  - query: SELECT SUM(amount) FROM orders
    as: plain_again
  - query: SELECT SUM(amount) FROM orders
    database: shop
    as: shop_again
  - http: DELETE /queryClient/twin
  - {await: plain_again, errors: [503]}
  - {await: shop_again, errors: [503]}
