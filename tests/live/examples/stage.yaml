# The federation that the manual's examples take for granted.
clusters:
  east:
    tables:
      sales_east: {columns: {region: STRING, product: STRING, revenue: LONG}, rows: [[NY, wine, 30]]}
      items: {columns: {id: STRING, name: STRING}, rows: [[wine, Wine]]}
      shops: {columns: {region: STRING, is_open: BOOLEAN}, rows: [[NY, true]]}
  west:
    servers: 2
    tables:
      sales_west: {columns: {region: STRING, product: STRING, revenue: LONG}, rows: [[CA, tea, 5]]}
logical_tables:
  sales: [sales_east, sales_west]
  catalog: [items]
  stores: [shops]
