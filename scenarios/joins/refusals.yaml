# What a multi-stage query may not do is refused, and the error says what and where.
include: shop.yaml

steps:
  - query: SELECT * FROM sales JOIN wines ON wine = id
    errors: [700]
    message: Physical table 'wines'
  - query: SELECT * FROM sales JOIN cellar ON wine = id
    errors: [190]
    message: Object 'cellar' not found
  - query: SELECT * FROM sales JOIN shop.catalog ON wine = id
    errors: [190]
    message: reads one database
  - query: SET database='lab'; SELECT * FROM sales
    database: shop
    errors: [700]
    message: Database context mismatch
  - query: SELECT wine FROM sales JOIN price_list ON day = since
    errors: [700]
    message: Column 'wine' is ambiguous at line 1, column 8
  - query: SELECT colour FROM catalog
    errors: [710]
  - query: SELECT day, SUM(revenue) FROM sales GROUP BY wine
    errors: [700]
    message: Expression 'day' is not being grouped
  - query: SELECT wine, SUM(revenue) FROM sales GROUP BY ROLLUP(wine)
    errors: [700]
    message: ROLLUP
  - query: SELECT COUNT(*) FROM sales JOIN catalog ON wine = id
    options: {useMultistageEngine: false}
    errors: [700]
    message: JOIN is not supported
