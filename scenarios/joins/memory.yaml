# Replies count against a query's memory as they arrive, in either dialect. Once they pass the limit,
# the broker waits for no more of them. A query that runs beside it is not disturbed.
config:
  cuvee.broker.query.memory.bytes: 4000
clusters:
  east:
    tables:
      notes: {columns: {text: STRING}, rows: [[short]]}
  west:
    tables:
      notes: {columns: {text: STRING}, rows: [[other]]}
logical_tables:
  all_notes: [notes]
defaults:
  options: {enableMultiClusterRouting: true}
faults:
  - slow west/servers 3s

steps:
  - query: SELECT COUNT(*) FROM all_notes
    as: modest
  - query: SELECT lpad(text, 5000, 'x') FROM all_notes
    rows: none
    errors: [245]
    message: cuvee.broker.query.memory.bytes
    faster_than: 2s
  - query: SET useMultistageEngine=true; SELECT MAX(lpad(text, 5000, 'x')) FROM all_notes
    rows: none
    errors: [245]
    message: cuvee.broker.query.memory.bytes
    faster_than: 2s
  - {await: modest, rows: [[2]]}
