# The key gives 0 to west, but that row lies in east. The join's keys then skip east for one side
# alone, so the two sides see different rows of one table.
clusters:
  east:
    config: {cuvee.remote_servers.pair: "west,east"}
    tables:
      stock: {columns: {amount: LONG}, rows: [[0]]}
  west: {brokers: 0}

steps:
  - query: >-
      SELECT a.amount FROM cluster(pair, default.stock, amount % 7) a WHERE EXISTS (
      SELECT 1 FROM cluster(pair, default.stock, amount % 7) b
      JOIN cluster(pair, default.stock, amount % 7) c ON b.amount = c.amount
      WHERE a.amount = b.amount AND c.amount = c.amount)
    model: >-
      SELECT a.amount FROM "cluster(pair, stock)" a WHERE EXISTS (
      SELECT 1 FROM "cluster(pair, stock)" b JOIN "cluster(pair, stock)" c ON b.amount = c.amount
      WHERE a.amount = b.amount)
    options: {useMultistageEngine: true, optimize_skip_unused_shards: 1, skip_unavailable_shards: 1}
    errors: [190]
