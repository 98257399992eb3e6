# The join in Pinot's page on multi-cluster querying. Each cluster has orders for the other's product.
clusters:
  east:
    tables:
      orders_east:
        columns: &orders
          {order_id: INT, customer_name: STRING, product_id: INT, quantity: INT, order_date: STRING}
        rows: [[1, Ana, 20, 2, "2024-03-05"], [2, Bo, 10, 1, "2024-01-01"]]
      products_east:
        columns: &products {product_id: INT, product_name: STRING}
        rows: [[10, corkscrew]]
  west:
    tables:
      orders_west:
        columns: *orders
        rows: [[3, Chloé, 10, 6, "2024-01-02"], [4, Dan, 30, 1, "2024-06-01"]]
      products_west:
        columns: *products
        rows: [[20, decanter]]

logical_tables:
  unified_orders: [orders_east, orders_west]
  unified_products: [products_east, products_west]

steps:
  - query: |
      SET enableMultiClusterRouting=true;
      SET useMultistageEngine=true;

      SELECT
        o.order_id,
        o.customer_name,
        p.product_name,
        o.quantity
      FROM unified_orders o
      JOIN unified_products p ON o.product_id = p.product_id
      WHERE o.order_date > '2024-01-01'
      LIMIT 100
    columns: [order_id, customer_name, product_name, quantity]
    types: [INT, STRING, STRING, INT]
    rows: [[1, Ana, decanter, 2], [3, Chloé, corkscrew, 6]]
