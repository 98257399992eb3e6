# The link comes back just long enough for a reply, but not for the changed table to be read again.
# That reply must not make the old routes count as fresh.
seed: 31813
config: {zk.client.session.timeout.ms: 20000}
clusters:
  east:
  west:
    tables:
      sales_west: {columns: {revenue: LONG}, rows: [[1]]}
logical_tables:
  sales: [sales_west]
steps:
  - fault: cut east/broker1 west/zk for 15.493s
  - load: west/sales_west
    rows: [[20]]
    replaces: [sales_west_0]
    as: replacement
  - wait: 15.637s
  - fault: cut east/broker1 west/zk
  - wait: 9.611s
  - query: SET enableMultiClusterRouting=true; SELECT SUM(revenue) FROM sales
    errors: any  # The invariants judge it: with less latency, the table is read in time.
