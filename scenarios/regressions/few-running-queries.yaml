# The questions that end a run must not themselves overload the broker.
config: {cuvee.broker.max.running.queries: 1}
clusters:
  east:
    tables:
      first: {columns: {n: LONG}, rows: [[1]]}
      second: {columns: {n: LONG}, rows: [[2]]}

steps:
  - query: SELECT SUM(n) FROM "second"
    rows: [[2]]
