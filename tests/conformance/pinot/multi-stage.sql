-- Multi-stage queries over the table of types.sql, which has no column-based null handling.

-- Pinot's planner then takes a column to be NOT NULL, but only with null handling on
SELECT id FROM pair WHERE i IS NULL
SET enableNullHandling=true; SELECT id, i, i IS NULL FROM pair ORDER BY id
SET enableNullHandling=true; SELECT id FROM pair WHERE i IS NULL
SET enableNullHandling=true; SELECT a.id FROM pair a LEFT JOIN pair b ON a.id = b.id WHERE b.i IS NULL

-- Quotients keep their fractions in a sum over one table, and nowhere else
SELECT SUM(id / 4), AVG(id / 4), MAX(id / 4) FROM pair
SELECT b, SUM(7 / id) FROM pair GROUP BY b ORDER BY b
SELECT SUM(a.id / (b.id + 1)), AVG(a.id / 4) FROM pair a JOIN pair b ON a.id = b.id
SELECT SUM(id / 4) OVER () FROM pair
SELECT SUM(id / 4) FROM (SELECT id FROM pair ORDER BY id LIMIT 10)

-- What a server would compute in another type, or not at all
SELECT COALESCE(ts, ts) AS v, COUNT(*) FROM pair GROUP BY 1 ORDER BY 1
SELECT id FROM pair WHERE COALESCE(b, b) ORDER BY id
SET enableNullHandling=true; SELECT NULLIF(s, 'red') AS v, COUNT(*) FROM pair WHERE id <> 3 GROUP BY 1 ORDER BY 1
SELECT LEAST(id, t) AS v, COUNT(*) FROM pair GROUP BY 1 ORDER BY 1

-- The keys of one side, of each type, as a filter on the other
SELECT a.id, b.id FROM pair a JOIN (SELECT * FROM pair ORDER BY id LIMIT 2) b ON a.ts = b.ts ORDER BY 1, 2
SELECT a.id, b.id FROM pair a JOIN (SELECT * FROM pair ORDER BY id LIMIT 2) b ON a.bin = b.bin ORDER BY 1, 2
SELECT a.id, b.id FROM pair a JOIN (SELECT * FROM pair ORDER BY id LIMIT 2) b ON a.s = b.s ORDER BY 1, 2
SELECT a.id, b.id FROM pair a JOIN (SELECT * FROM pair ORDER BY id LIMIT 2) b ON a.l = b.l ORDER BY 1, 2
SELECT id FROM pair WHERE i IN (SELECT id + 5 FROM pair WHERE id = 5) ORDER BY id
SELECT ARRAY_TO_MV(ms) AS v, COUNT(*) FROM pair WHERE ARRAY_TO_MV(mi) > 1 GROUP BY ARRAY_TO_MV(ms) ORDER BY 1
