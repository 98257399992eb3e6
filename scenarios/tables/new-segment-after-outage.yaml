# After a long outage the broker reads a new ideal state, and loses ZooKeeper again before it has the new
# segment's metadata. It must not serve the old routes as if they were current.
version: 1
seed: 161044269
config: {cuvee.broker.max.server.requests: 1}
network: {jitter: 100%, local: 1ms, remote: 80ms, split: 0%}
clusters:
  east:
    config: {cuvee.remote_servers.world: "west,east"}
    tables:
      shop.sales_east_REALTIME:
        schema: {dimensionFieldSpecs: [{dataType: "INT", fieldType: DIMENSION, name: "id"}, {dataType: "LONG", fieldType: DIMENSION, name: amount}], enableColumnBasedNullHandling: true, primaryKeyColumns: ["id"], schemaName: shop.sales_east_REALTIME}
        table_config: {isDimTable: false, metadata: {}, routing: {instanceSelectorType: strictReplicaGroup, segmentPrunerTypes: ["time"]}, segmentsConfig: {replication: "1"}, tableIndexConfig: {nullHandlingEnabled: true, segmentPartitionConfig: {columnPartitionMap: {id: {functionName: Murmur, numPartitions: 3}}}}, tableName: shop.sales_east_REALTIME, tableType: REALTIME, tenants: {broker: DefaultTenant, server: DefaultTenant}, upsertConfig: {comparisonColumns: [amount], mode: "FULL"}}
        rows: [[3, 100]]
      shop.stock:
        schema: {dimensionFieldSpecs: [{dataType: "INT", fieldType: DIMENSION, name: "id"}, {dataType: "LONG", fieldType: DIMENSION, name: amount}], enableColumnBasedNullHandling: true, schemaName: shop.stock}
        rows: [[4, 100]]
  west:
    {}
logical_tables:
  shop.sales: [shop.sales_east]
steps:
  - fault: slow east/servers 3.658s for 2s
  - fault: delay east/broker1 east/zk1 471ms
  - query: SET skip_unavailable_shards=1; SET useMultistageEngine=true; SELECT COUNT(*) FROM clusterAllReplicas('world', stock) t1
    model: SELECT COUNT(*) FROM "clusterAllReplicas(world, stock)" t1
    database: shop
    as: s11
  - fault: partition east/broker1 east/zk for 25s
  - load: east/shop.sales_east_REALTIME
    segment: sales_east_9
    rows: [[0, 2]]
    status: any
  - query: SELECT COUNT(*) FROM "sales_east_REALTIME"
    model: SELECT COUNT(*) FROM "sales_east_REALTIME"
    database: shop
    errors: any
    status: any
  - wait: 25.074s
  - http: DELETE /queryClient/job
    at: east/controller
    status: any
  - fault: refuse east/broker1 east/zk
  - wait: 3.901s
  - query: SELECT COUNT(*) FROM (SELECT t4."v3" AS "v5" FROM (SELECT (1 = 0) AS "v3" FROM sales t1) t4) t7
    model: SELECT COUNT(*) FROM (SELECT t4."v3" AS "v5" FROM (SELECT (1 = 0) AS "v3" FROM sales t1) t4) t7
    database: shop
    options: {enableNullHandling: true, useMultistageEngine: true}
    errors: any
    status: any
