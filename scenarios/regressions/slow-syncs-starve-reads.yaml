# Beside an upsert table the broker sends syncs, and reads wait behind those. When each took longer
# than the time between them, a table that kept changing could never be read whole, and gave 410.
include: ../tables/stock.yaml
clusters:
  main:
    tables:
      plain: {columns: {id: INT}, rows: [[0]]}
steps:
  - fault: lag main/broker1 8s
  - {load: main/plain, rows: [[1]], as: load1}
  - wait: 2s
  - {load: main/plain, rows: [[2]], as: load2}
  - wait: 2s
  - {load: main/plain, rows: [[3]], as: load3}
  - wait: 2s
  - {load: main/plain, rows: [[4]], as: load4}
  - wait: 2s
  - {load: main/plain, rows: [[5]], as: load5}
  - wait: 2s
  - {load: main/plain, rows: [[6]], as: load6}
  - wait: 2s
  - {load: main/plain, rows: [[7]], as: load7}
  - wait: 2s
  - {load: main/plain, rows: [[8]], as: load8}
  - wait: 2s
  - {load: main/plain, rows: [[9]], as: load9}
  - wait: 2s
  - {load: main/plain, rows: [[10]], as: load10}
  - wait: 2s
  - {load: main/plain, rows: [[11]], as: load11}
  - wait: 2s
  - {load: main/plain, rows: [[12]], as: load12}
  - wait: 2s
  - {load: main/plain, rows: [[13]], as: load13}
  - wait: 2s
  - {load: main/plain, rows: [[14]], as: load14}
  - wait: 2s
  - {load: main/plain, rows: [[15]], as: load15}
  - wait: 2s
  - {load: main/plain, rows: [[16]], as: load16}
  - wait: 2s
  - {load: main/plain, rows: [[17]], as: load17}
  - wait: 2s
  - {load: main/plain, rows: [[18]], as: load18}
  - wait: 2s
  - {load: main/plain, rows: [[19]], as: load19}
  - wait: 2s
  - {load: main/plain, rows: [[20]], as: load20}
  - wait: 2s
  - {query: SELECT MIN(id) FROM plain, rows: [[0]]}
