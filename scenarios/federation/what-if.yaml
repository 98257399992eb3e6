# A dashboard's queries on three regions. `cuvee whatif` shows what each single failure does to them.
include: regions.yaml
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  - query: SELECT SUM(amount) FROM orders
    rows: [[133]]
  - query: SET useMultistageEngine=true; SELECT item, SUM(amount) FROM orders GROUP BY item
    rows: [[tea, 11], [wine, 2], [rice, 20], [corn, 100]]
