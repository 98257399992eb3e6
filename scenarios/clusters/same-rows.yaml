# Do two clusters hold the same rows?
include: shops.yaml
defaults:
  options: {useMultistageEngine: true}

steps:
  - query: |
      SELECT * FROM cluster('default', default.items)
      EXCEPT ALL SELECT * FROM cluster('south', default.items)
    rows: [[jam, 3], [oil, 9]]
  - query: |
      SELECT COALESCE(a.item, b.item), a.price, b.price
      FROM cluster('default', default.items) a
      FULL JOIN cluster('south', default.items) b ON a.item = b.item
      WHERE a.price IS DISTINCT FROM b.price
    rows: [[jam, 3, 4], [oil, 9, null]]
