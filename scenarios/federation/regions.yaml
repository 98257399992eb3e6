# The federation that the files in this folder start from. A sum tells which clusters answered:
# paris holds the units, tokyo the tens and lima the hundreds.
clusters:
  paris:
    tables:
      orders_paris:
        columns: {item: STRING, amount: LONG}
        rows: [[tea, 1], [wine, 2]]
  tokyo:
    tables:
      orders_tokyo:
        columns: {item: STRING, amount: LONG}
        rows: [[tea, 10], [rice, 20]]
  lima:
    tables:
      orders_lima:
        columns: {item: STRING, amount: LONG}
        rows: [[corn, 100]]

logical_tables:
  orders: [orders_paris, orders_tokyo, orders_lima]
