# A deadline or a cancel stops a join in the broker, long after its servers have answered.
config:
  pinot.server.enable.query.cancellation: true
clusters:
  east:
    tables:
      numbers:
        columns: {n: LONG}
        rows: [[0], [1], [2], [3], [4], [5], [6], [7], [8], [9],
               [10], [11], [12], [13], [14], [15], [16], [17], [18], [19],
               [20], [21], [22], [23], [24], [25], [26], [27], [28], [29],
               [30], [31], [32], [33], [34], [35], [36], [37], [38], [39],
               [40], [41], [42], [43], [44], [45], [46], [47], [48], [49],
               [50], [51], [52], [53], [54], [55], [56], [57], [58], [59],
               [60], [61], [62], [63], [64], [65], [66], [67], [68], [69],
               [70], [71], [72], [73], [74], [75], [76], [77], [78], [79],
               [80], [81], [82], [83], [84], [85], [86], [87], [88], [89],
               [90], [91], [92], [93], [94], [95], [96], [97], [98], [99]]
defaults:
  options: {useMultistageEngine: true}

steps:
  # It tries a hundred million pairs.
  - query: &long |
      SELECT COUNT(*) FROM numbers a, numbers b, numbers c, numbers d
      WHERE LENGTH(CONCAT(a.n, CONCAT(b.n, CONCAT(c.n, d.n)))) > 8
    options: {timeoutMs: 1000}
    rows: none
    errors: [250]
    message: while merging
    faster_than: 2s

  - query: *long
    options: {timeoutMs: 60000, clientQueryId: long}
    as: long
  - wait: 500ms
  - {http: GET /queries/id, at: east/server1, json: []}
  - query: SELECT COUNT(*) FROM numbers a JOIN numbers b ON a.n = b.n + 1
    rows: [[99]]
  - http: DELETE /queryClient/long
  - {await: long, rows: none, errors: [503], faster_than: 3s}
