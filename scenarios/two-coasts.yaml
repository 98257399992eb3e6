# The federation under faults/ and steps/. No segment has a second replica, so every fault shows in
# the sum: east holds 30, west/server1 holds 300 and west/server2 holds 4000.
clusters:
  east:
    brokers: 2
    tables:
      sales_east:
        columns: {region: STRING, revenue: LONG}
        rows: [[NY, 10], [MA, 20]]
  west:
    servers: 2
    tables:
      sales_west:
        columns: {region: STRING, revenue: LONG}
        rows: [[CA, 300], [WA, 4000]]
        segments: 2
      refunds:
        columns: {amount: LONG}
        rows: [[5]]

logical_tables:
  sales: [sales_east, sales_west]

defaults:
  options: {enableMultiClusterRouting: true, timeoutMs: 2000}
