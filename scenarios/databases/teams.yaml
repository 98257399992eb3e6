# The federation that the files in this folder start from. Three databases have the same table
# names, and a sum tells which was read: default holds the units, shop the tens and lab the hundreds.
clusters:
  paris:
    tables:
      orders: {columns: {amount: LONG}, rows: [[1]]}
      shop.orders: {columns: {amount: LONG}, rows: [[10]]}
      lab.orders: {columns: {amount: LONG}, rows: [[100]]}
  tokyo:
    tables:
      orders: {columns: {amount: LONG}, rows: [[2]]}
      shop.orders: {columns: {amount: LONG}, rows: [[20]]}
      lab.orders: {columns: {amount: LONG}, rows: [[200]]}

logical_tables:
  world: [orders]
  shop.world: [shop.orders]
  lab.world: [lab.orders]
