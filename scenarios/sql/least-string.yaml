# A server on which no row matches does not spoil the least string.
clusters:
  main:
    servers: 2
    tables:
      wines:
        columns: {name: STRING, price: INT}
        rows: [[albariño, 10], [barolo, 50]]
        segments: 2

steps:
  - query: SELECT minString(name) FROM wines WHERE price * 2 > 50
    rows: [[barolo]]
