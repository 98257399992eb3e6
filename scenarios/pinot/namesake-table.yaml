# isolation: it reads west/sales_east_OFFLINE, which backed_up does not ask for
# Found by cuvee explore, on seed 2.
version: 1
seed: 2
broker: pinot
violates: [isolation, recovery]
clusters:
  east:
    tables:
      sales_east:
        columns: {amount: LONG}
        rows: []
  west:
    {}
logical_tables:
  backed_up: [sales_east]
steps:
  - http: POST /schemas
    at: west/controller
    body: "{\"schemaName\":\"sales_east\",\"enableColumnBasedNullHandling\":false,\"dimensionFieldSpecs\":[{\"name\":\"amount\",\"dataType\":\"LONG\",\"fieldType\":\"DIMENSION\"}]}"
    status: any
  - http: POST /tables
    at: west/controller
    body: "{\"isDimTable\":false,\"metadata\":{},\"segmentsConfig\":{\"replication\":\"1\"},\"tableIndexConfig\":{},\"tableName\":\"sales_east_OFFLINE\",\"tableType\":\"OFFLINE\",\"tenants\":{\"broker\":\"DefaultTenant\",\"server\":\"DefaultTenant\"}}"
    status: any
  - load: west/sales_east_OFFLINE
    segment: sales_east_0
    rows: []
    status: any
