# A federation set up as on real clusters: a logical table is posted to each controller, with the
# members that are remote from there marked multiCluster.
clusters:
  PrimaryCluster:
    tables:
      sales_east:
        columns: {region: STRING, product_id: INT, revenue: LONG, day: STRING}
        rows: [[NY, 1, 10, 2024-03-01], [NY, 2, 20, 2023-12-31]]
  SecondaryCluster:
    tables:
      sales_west:
        columns: {region: STRING, product_id: INT, revenue: LONG, day: STRING}
        rows: [[CA, 2, 70, 2024-02-01]]
  TertiaryCluster:
    tables:
      products:
        columns: {product_id: INT, product_name: STRING}
        rows: [[1, tea], [2, wine]]
logical_tables:
  unified_products: [products]

steps:
  # A remote member that is not marked is looked for in this cluster.
  - http: POST /logicalTables
    body:
      tableName: unified_sales
      physicalTableConfigMap: {sales_east_OFFLINE: {}, sales_west_OFFLINE: {multiCluster: false}}
      brokerTenant: DefaultTenant
      refOfflineTableName: sales_east_OFFLINE
    status: 400
    text: sales_west_OFFLINE
  - http: POST /logicalTables
    body:
      tableName: unified_sales
      physicalTableConfigMap:
        sales_east_OFFLINE: {multiCluster: false}
        sales_west_OFFLINE: {multiCluster: true}
      brokerTenant: DefaultTenant
      refOfflineTableName: sales_east_OFFLINE
  - query: SET enableMultiClusterRouting=true; SELECT region, SUM(revenue) FROM unified_sales GROUP BY region
    within: 2s
    rows: [[NY, 30], [CA, 70]]

  # Another cluster knows nothing of it until its own controller is told.
  - query: SELECT COUNT(*) FROM unified_sales
    at: SecondaryCluster/broker1
    errors: [190]
  - http: POST /logicalTables
    at: SecondaryCluster/controller
    body:
      tableName: unified_sales
      physicalTableConfigMap:
        sales_east_OFFLINE: {multiCluster: true}
        sales_west_OFFLINE: {multiCluster: false}
      brokerTenant: DefaultTenant
      refOfflineTableName: sales_west_OFFLINE
  - query: SET enableMultiClusterRouting=true; SELECT COUNT(*) FROM unified_sales
    at: SecondaryCluster/broker1
    within: 2s
    rows: [[3]]

  # A join spans clusters, if each of its tables is a logical one.
  - query: |
      SET enableMultiClusterRouting=true;
      SET useMultistageEngine=true;
      SELECT s.region, p.product_name, s.revenue
      FROM unified_sales s JOIN unified_products p ON s.product_id = p.product_id
      WHERE s.day > '2024-01-01'
      LIMIT 100
    rows: [[NY, tea, 10], [CA, wine, 70]]
  - query: |
      SET enableMultiClusterRouting=true;
      SET useMultistageEngine=true;
      SELECT COUNT(*) FROM sales_east s JOIN unified_products p ON s.product_id = p.product_id
    rows: none
    errors: [700]
    message: Physical table 'sales_east'

  # Federation only reads: rows go to the controller of the cluster that has the table.
  - http: POST /ingestFromFile?tableNameWithType=sales_west_OFFLINE
    body: "region,product_id,revenue,day\nOR,1,5,2024-04-01"
    status: 500
    text: "Table: sales_west_OFFLINE not found"
  - query: SET enableMultiClusterRouting=true; INSERT INTO unified_sales VALUES ('OR', 1, 5, '2024-04-01')
    errors: [150]

  - fault: partition PrimaryCluster SecondaryCluster
  - wait: 35s
  - query: SET enableMultiClusterRouting=true; SELECT COUNT(*) FROM unified_sales
    rows: [[2]]
    errors: [510]
    message: Remote cluster 'SecondaryCluster' is not connected. Query results may be incomplete.
