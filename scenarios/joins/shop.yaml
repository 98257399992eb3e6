# The federation under joins/. Sales lie on both coasts, and each coast lists some of the wines.
# Wine 4 is sold but not listed, and wine 5 is listed but never sold.
clusters:
  east:
    tables:
      sales_east:
        columns: {day: INT, wine: INT, revenue: LONG}
        rows: [[1, 1, 10], [2, 2, 20], [5, 1, 15], [6, 2, 5]]
      wines:
        columns: {id: INT, name: STRING}
        rows: [[1, red], [2, white]]
      prices:
        columns: {wine: INT, since: INT, price: DOUBLE}
        rows: [[1, 0, 5.0], [1, 4, 7.5], [2, 2, 10.0]]
  west:
    servers: 2
    tables:
      sales_west:
        columns: {day: INT, wine: INT, revenue: LONG}
        rows: [[1, 1, 30], [3, 2, 40], [3, 3, 50], [4, 4, 100]]
        segments: 2
        replicas: 2
      wines:
        columns: {id: INT, name: STRING}
        rows: [[3, rosé], [5, port]]

logical_tables:
  sales: [sales_east, sales_west]
  catalog: [wines]
  price_list: [prices]

defaults:
  options: {useMultistageEngine: true, enableMultiClusterRouting: true, timeoutMs: 2000}
