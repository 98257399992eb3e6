# Client ids are not remembered: a cancel stops only what runs when it comes.
include: slow-cities.yaml

steps:
  - http: DELETE /queryClient/job
    status: 404
    text: "Client query: job not found on any broker"
  - query: SET clientQueryId='job'; SELECT SUM(amount) FROM world
    rows: [[11]]
  - http: DELETE /queryClient/job
    status: 404

  - query: SET clientQueryId='job'; SELECT SUM(amount) FROM world
    as: cancelled
  - http: DELETE /queryClient/job
  - {await: cancelled, errors: [503]}
  - query: SET clientQueryId='job'; SELECT SUM(amount) FROM world
    rows: [[11]]
