# recovery: every fault has ended, but it still has error 190
# Found by cuvee explore, on seed 41.
version: 1
seed: 41
broker: pinot
violates: [recovery]
clusters:
  east:
    tables:
      sales_east:
        columns: {amount: LONG}
        rows: []
  west:
    {}
logical_tables:
  backed_up: [sales_east]
faults: [crash east]
steps:
  []
