# A server that fails is retried elsewhere. If no replica answers, a multi-stage query gives no rows.
include: shop.yaml

steps:
  - fault: crash west/server2
  - query: &total SELECT SUM(revenue) FROM sales WHERE wine IN (SELECT wine FROM price_list)
    rows: [[120]]
  - fault: heal
  - wait: 15s

  - fault: pause east/server1
  - query: *total
    rows: none
    errors: [250]
    faster_than: 2100ms
  - fault: heal
  - wait: 15s

  - fault: refuse east/broker1 west/servers
  - query: *total
    rows: none
    errors: [200]
    message: of cluster 'west'
  - fault: heal
  - wait: 15s

  # What is known to be out of reach is left out, and the answer says so.
  - fault: offline east/sales_east sales_east_0
  - query: *total
    within: 5s
    rows: [[70]]
    errors: [235]
  - fault: heal
  - fault: crash west
  - wait: 35s
  - query: *total
    rows: [[50]]
    errors: [510]
