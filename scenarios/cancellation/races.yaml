# A cancel that races the reply, or another cancel, leaves the client with one whole outcome.
include: slow-cities.yaml

steps:
  # The servers have answered, and the reply from tokyo is still on its way.
  - fault: delay paris/broker1 tokyo/servers 500ms
  - query: SET clientQueryId='close'; SELECT SUM(amount) FROM world
    as: replied
  - wait: 5700ms
  - http: DELETE /queryClient/close
  - {await: replied, rows: none, errors: [503]}
  - fault: heal paris/broker1

  # Of two cancels, the second finds nothing.
  - query: SET clientQueryId='twice'; SELECT SUM(amount) FROM world
    as: target
  - fault: delay client paris/broker2 50ms
  - http: DELETE /queryClient/twice
    at: paris/broker2
    as: slower
  - http: DELETE /queryClient/twice
    at: paris/broker1
  - {await: slower, status: 404}
  - {await: target, errors: [503]}
