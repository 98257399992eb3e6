# Servers do as much of a multi-stage query as they can, and EXPLAIN shows what.
include: shop.yaml

steps:
  # The one rosé is looked up first, and then only its one sale is read.
  - query: SELECT SUM(revenue) FROM sales JOIN catalog ON wine = id WHERE name = 'rosé'
    rows: [[50]]
    response: {numDocsScanned: 2}
  # No key, so no server is asked about sales.
  - query: SELECT SUM(revenue) FROM sales JOIN catalog ON wine = id WHERE name = 'cider'
    rows: [[null]]
    response: {numSegmentsQueried: 2}
  # Two readings that ask for the same share their replies.
  - query: SELECT COUNT(*) FROM catalog a JOIN catalog b ON a.id < b.id
    rows: [[6]]
    response: {numDocsScanned: 4}

  - http: POST /query
    at: east/broker1
    body:
      sql: >
        SET enableMultiClusterRouting=true;
        EXPLAIN PLAN FOR SELECT name, total FROM catalog
        JOIN (SELECT wine, SUM(revenue) AS total FROM sales WHERE day > 1 GROUP BY wine) ON wine = id
    text:
      - JOIN(kind:inner
      - CLUSTER(name:west)
      - "select:[wine, sumlong(revenue)]"
      - "groupBy:[wine]"
  - http: POST /query
    at: east/broker1
    body: {sql: EXPLAIN PLAN FOR SELECT day FROM sales_east ORDER BY revenue DESC LIMIT 2}
    text: "orderBy:[desc(revenue)], limit:2"
