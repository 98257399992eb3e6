# Text sorts by UTF-16 code units, so an emoji comes before a full-width letter, and a multi-stage
# SUM of FLOATs is a FLOAT. Models agree, and `cuvee explore` on this file is clean.
clusters:
  east:
    servers: 2
    tables:
      readings:
        columns: {place: STRING, level: FLOAT, share: DOUBLE, n: INT}
        segments: 3
        rows:
          - [ｗｉｄｅ, 0.1, 0.1, 1]
          - [🍇, 7.0, 0.2, 2]
          - [Bergen, 123456792, 0.7, 3]
          - ["Nord\nkapp", 0.3, 1.0e-7, 123456789]

steps:
  - query: SELECT place FROM readings WHERE place > 'Z' ORDER BY place
    model: SELECT place FROM readings WHERE place > 'Z' ORDER BY place LIMIT 10
    rows: [[🍇], [ｗｉｄｅ]]
  - query: SELECT MAX(place), SUM(level) FROM readings
    options: {useMultistageEngine: true}
    model: SELECT MAX(place), SUM(level) FROM readings
    rows: [[ｗｉｄｅ, 123456800]]
  - query: SELECT COUNT(*) FROM readings HAVING SUM(level) = 123456800
    options: {useMultistageEngine: true}
    model: SELECT COUNT(*) FROM readings HAVING as_float(SUM(level)) = 123456800
    rows: [[4]]
