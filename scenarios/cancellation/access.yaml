# Under basic authentication, a user lists and cancels only queries on tables that it may read.
include: slow-cities.yaml
config:
  pinot.broker.access.control.class: org.apache.pinot.broker.broker.BasicAuthAccessControlFactory
  pinot.broker.access.control.principals: admin,clerk
  pinot.broker.access.control.principals.admin.password: a
  pinot.broker.access.control.principals.clerk.password: c
  pinot.broker.access.control.principals.clerk.tables: shop.orders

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
