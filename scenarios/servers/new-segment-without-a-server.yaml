# A new segment is on its way only while a live, enabled server has it to load. Otherwise it is lost.
clusters:
  main:
    servers: 2
    tables:
      dead: {columns: {amount: LONG}, rows: [[1]]}
      dying: {columns: {amount: LONG}, rows: [[1]]}
      disabled: {columns: {amount: LONG}, rows: [[1]]}

steps:
  # Each table's second segment goes to server2. It dies while it has one to load.
  - fault: lag main/server2 10m
  - {load: main/dying, rows: [[10]], as: first}
  - {load: main/disabled, rows: [[10]], as: second}
  - wait: 2s
  - {query: SELECT SUM(amount) FROM dying, rows: [[1]]}

  - http: PUT /instances/${main/server2.id}/state?state=disable
  - {query: SELECT SUM(amount) FROM disabled, rows: [[1]], errors: [305], message: disabled_1, within: 1s}
  - http: PUT /instances/${main/server2.id}/state?state=enable
  - {query: SELECT SUM(amount) FROM disabled, rows: [[1]], within: 1s}

  - fault: crash main/server2
  - {load: main/dead, rows: [[10]], as: third}
  - wait: 35s
  - {query: SELECT SUM(amount) FROM dying, rows: [[1]], errors: [305], message: dying_1}
  - {query: SELECT SUM(amount) FROM dead, rows: [[1]], errors: [305], message: dead_1}

  - fault: heal
  - {query: SELECT SUM(amount) FROM dying, rows: [[11]], within: 20s}
  - {query: SELECT SUM(amount) FROM dead, rows: [[11]], within: 20s}
