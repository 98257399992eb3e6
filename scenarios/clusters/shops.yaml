# The federation that the files in this folder start from. An order lies in the shard that owns its
# id mod 3: oslo owns 0, and lima 1 and 2. No list names the cluster vault.
config:
  cuvee.remote_servers.world: oslo,lima:2
  cuvee.remote_servers.south: lima
  cuvee.macros.everywhere: world
clusters:
  oslo:
    tables:
      orders:
        columns: {id: INT, item: STRING, amount: LONG}
        rows: [[3, tea, 10], [-3, jam, 20]]
      items: {columns: {item: STRING, price: INT}, rows: [[tea, 2], [jam, 3], [oil, 9]]}
  lima:
    servers: 3
    brokers: 0
    tables:
      orders:
        columns: {id: INT, item: STRING, amount: LONG}
        rows: [[1, tea, 100], [2, oil, 200], [-1, tea, 400]]
        segments: 3
        replicas: 2
      items: {columns: {item: STRING, price: INT}, rows: [[tea, 2], [jam, 4]]}
  vault:
    brokers: 0
    tables:
      orders: {columns: {id: INT, item: STRING, amount: LONG}, rows: [[9, gold, 9000]]}
