# A long reply holds up no other query, and it stops taking the link's rate once nobody waits for it.
# Each export is 600 kB, which is 30 s of this link.
config:
  pinot.broker.enable.query.cancellation: true
clusters:
  main:
    tables:
      notes: {columns: {text: STRING}, rows: [[a], [b], [c]]}

steps:
  - fault: throttle main/broker1 main/server1 20kB/s
  - query: SET timeoutMs=60000; SELECT repeat(text, 200000) FROM notes
    as: export
  - wait: 1s
  # It waits for one piece of the export at the most.
  - {query: SELECT COUNT(*) FROM notes, rows: [[3]], faster_than: 1s}

  - http: DELETE /query/${export.broker}/${export.id}
  - {await: export, errors: [503]}
  - wait: 3s
  - {query: SELECT COUNT(*) FROM notes, rows: [[3]], faster_than: 100ms}

  - query: SET timeoutMs=2000; SELECT repeat(text, 200000) FROM notes
    errors: [427]
  - wait: 3s
  - {query: SELECT COUNT(*) FROM notes, rows: [[3]], faster_than: 100ms}

  # The client hangs up. Here it is the controller, which has passed the query on.
  - query: SET timeoutMs=60000; SELECT repeat(text, 200000) FROM notes
    at: main/controller
    as: orphan
  - wait: 1s
  - fault: crash main/controller
  - {await: orphan, status: none}
  - wait: 3s
  - {query: SELECT COUNT(*) FROM notes, rows: [[3]], faster_than: 100ms}
  - query: SELECT SUM(errors_count) FROM system.clusters
    rows: [[0]]
