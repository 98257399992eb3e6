# A query that outgrows a limit fails with 245 and gives no rows. The next one is not affected.
include: shop.yaml
config:
  cuvee.broker.query.memory.bytes: 20000

steps:
  - query: SET maxRowsInJoin=31; SELECT COUNT(*) FROM sales, catalog
    rows: none
    errors: [245]
    response: {maxRowsInJoinReached: true}
  - query: SET maxRowsInJoin=32; SELECT COUNT(*) FROM sales, catalog
    rows: [[32]]
    response: {maxRowsInJoin: 32}
  - query: SET maxRowsInWindow=7; SELECT RANK() OVER (ORDER BY day) FROM sales
    rows: none
    errors: [245]
  - query: SELECT * FROM sales a, sales b, sales c, sales d
    rows: none
    errors: [245]
    message: cuvee.broker.query.memory.bytes

  # Groups that a server has dropped could make a join's rows wrong, and not just fewer.
  - query: |
      SET numGroupsLimit=2;
      SELECT name FROM catalog LEFT JOIN (SELECT wine, COUNT(*) AS sold FROM sales GROUP BY wine) ON wine = id
      WHERE sold IS NULL
    rows: none
    errors: [245]
    message: numGroupsLimit
  - query: SELECT COUNT(*) FROM sales
    rows: [[8]]
