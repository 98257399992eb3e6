# A cancel stops a doubled request and its double, and does not wait for a server that hangs.
include: slow-cities.yaml

steps:
  - fault: slow tokyo/servers 5s
  - query: SET clientQueryId='doubled'; SELECT SUM(amount) FROM world
    as: doubled
  - wait: 5500ms
  - {http: GET /queries/id, at: tokyo/server1, text: _O}
  - {http: GET /queries/id, at: tokyo/server2, text: _O}
  - fault: pause tokyo/server1
  - http: DELETE /queryClient/doubled?timeoutMs=1000
    text: Not confirmed by
    faster_than: 1s
  - {await: doubled, errors: [503], faster_than: 6s}
  - {http: GET /queries/id, at: tokyo/server2, json: []}
  - fault: heal tokyo/server1
  - {http: GET /queries/id, at: tokyo/server1, within: 500ms, json: []}
