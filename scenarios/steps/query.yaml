# What a query can be expected to give.
include: ../two-coasts.yaml

steps:
  # Without ORDER BY, rows may come in any order.
  - query: SELECT region, revenue FROM sales WHERE revenue < 1000
    columns: [region, revenue]
    types: [STRING, LONG]
    rows: [[CA, 300], [MA, 20], [NY, 10]]

  # Numbers compare by value, and may be rounded to six digits or more.
  - query: SELECT AVG(revenue) FROM sales WHERE region <> 'CA'
    rows: [[1343.33]]
    response: {partialResult: false, numDocsScanned: 3}

  # With a model, the answer is also checked against SQLite.
  - query: SELECT region FROM sales ORDER BY revenue DESC LIMIT 2
    model: SELECT region FROM sales ORDER BY revenue DESC LIMIT 2
    rows: [[WA], [CA]]

  # A controller passes a query on to one of its brokers.
  - query: SELECT SUM(revenue) FROM sales
    at: west/controller
    rows: [[4330]]

  - query: SELECT colour FROM sales
    rows: none
    errors: [710]
    message: colour
