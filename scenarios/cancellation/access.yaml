# Under basic authentication, a user lists and cancels only queries on tables that it may read.
include: slow-cities.yaml
config:
  pinot.broker.access.control.class: org.apache.pinot.broker.broker.BasicAuthAccessControlFactory
  pinot.broker.access.control.principals: admin,clerk
  pinot.broker.access.control.principals.admin.password: a
  pinot.broker.access.control.principals.clerk.password: c
  pinot.broker.access.control.principals.clerk.tables: shop.orders
clusters:
  paris:
    config: {cuvee.cancel.trusted.remotes: tokyo}

steps:
  - query: SET clientQueryId='job'; SELECT SUM(amount) FROM world
    at: tokyo/broker1
    headers: {Authorization: Basic YWRtaW46YQ==}
    as: job
  - http: DELETE /queryClient/job
    at: paris/broker1
    status: 401
  - http: GET /queries
    at: tokyo/broker1
    headers: {Authorization: Basic Y2xlcms6Yw==}
    text: "{}"
  - http: DELETE /queryClient/job
    headers: {Authorization: Basic Y2xlcms6Yw==}
    status: 404
  - http: DELETE /queryClient/job
    headers: {Authorization: Basic YWRtaW46YQ==}
  - {await: job, errors: [503]}

  # Paris trusts Tokyo with its users' passwords. Tokyo does not trust Paris, so sends it none.
  - query: SET clientQueryId='job'; SELECT SUM(amount) FROM world
    at: paris/broker1
    headers: {Authorization: Basic YWRtaW46YQ==}
    as: job
  - http: DELETE /queryClient/job
    at: tokyo/controller
    headers: {Authorization: Basic YWRtaW46YQ==}
    status: 404
    text: ["Not confirmed by ${paris/broker1.id}: HTTP 401", cuvee.cancel.trusted.remotes]
  - {await: job, rows: [[11]]}
