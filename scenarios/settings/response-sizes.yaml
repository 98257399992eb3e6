# A limit on the size of replies comes from the query, else from its table, else from the broker.
config: {pinot.broker.max.query.response.size.bytes: 1K}
clusters:
  main:
    servers: 2
    tables:
      plain: {columns: {id: INT}, rows: [[1], [2]], segments: 2}
      tight: {columns: {id: INT}, rows: [[1]], table_config: {query: {maxServerResponseSizeBytes: 50}}}
      roomy: {columns: {id: INT}, rows: [[1]], table_config: {query: {maxQueryResponseSizeBytes: 9000}}}

steps:
  - {query: SELECT id FROM plain, rows: [[1], [2]]}
  - query: SELECT lpad(CAST(id AS STRING), 600, 'x') FROM plain
    errors: [503]
    message: exceeds threshold 512
  - query: SET maxServerResponseSizeBytes=2000; SELECT lpad(CAST(id AS STRING), 600, 'x') FROM plain
  - query: SELECT lpad(CAST(id AS STRING), 2000, 'x') FROM roomy
  - {query: SELECT id FROM tight, errors: [503], message: exceeds threshold 50}
  - {query: SET maxQueryResponseSizeBytes=1000; SELECT id FROM tight, rows: [[1]]}
  - {query: SET maxQueryResponseSizeBytes=0; SELECT id FROM tight, status: 500}
  # Pinot's multi-stage engine has no such limit.
  - {query: SET useMultistageEngine=true; SET maxServerResponseSizeBytes=1; SELECT id FROM tight, rows: [[1]]}
