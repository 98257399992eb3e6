# No total is short because servers kept different groups. Past numGroupsLimit the answer is flagged.
clusters:
  main:
    servers: 2
    tables:
      votes:
        columns: {name: STRING, amount: LONG}
        # Each server has its own favourite, and the winner is second on both.
        rows: [[ash, 5], [elm, 4], [fir, 1], [oak, 6], [elm, 4], [fir, 1]]
        segments: 2

steps:
  - query: SELECT name, SUM(amount) FROM votes GROUP BY name ORDER BY SUM(amount) DESC LIMIT 1
    options: {minServerGroupTrimSize: 1}
    rows: [[elm, 8]]
  - query: SELECT name, SUM(amount) FROM votes GROUP BY name ORDER BY SUM(amount) DESC LIMIT 1
    options: {numGroupsLimit: 2}
    response: {numGroupsLimitReached: true, partialResult: true}
  # Clients look only at the exceptions and the header, so the flag is there too.
  - query: SET numGroupsLimit=2; SELECT name FROM votes GROUP BY name ORDER BY SUM(amount) DESC
    errors: [245]
    message: numGroupsLimit
  - query: SET numGroupsLimit=2; SELECT name FROM votes GROUP BY name ORDER BY SUM(amount) DESC
    options: {useMultistageEngine: true}
    errors: [245]
    message: numGroupsLimit
  - query: SET numGroupsLimit=2; SELECT name FROM votes GROUP BY name ORDER BY SUM(amount) DESC
    options: {useMultistageEngine: true, errorOnNumGroupsLimit: true}
    errors: [245]
    rows: none
