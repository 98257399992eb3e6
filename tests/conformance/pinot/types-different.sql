-- Where our answer is not Pinot's on purpose, by the rows of the table in docs/differences.md.

-- Pinot fails by a fault of its own, and there is a right answer
SELECT id FROM pair ORDER BY id LIMIT 2147483647 OFFSET 1
SELECT s, COUNT(*) FROM pair GROUP BY s HAVING COUNT(*) > 1.5
SELECT s, COUNT(*) FROM pair GROUP BY s HAVING COUNT(*) = 2.0
SELECT s FROM pair GROUP BY s HAVING COUNT(*) > 1

-- An integer literal past 64 bits
SELECT id, 1, 1.5, 1.0, 1e3, 5000000000, 'a', 'it''s', true, NULL, -1, 1+2, 7/2, 2*3, 5%3, 99999999999999999999 FROM pair WHERE id = 1

-- Types of expressions in an empty result
SELECT id + 1 AS x, s, 1 FROM pair WHERE id = 99
SELECT id + 1 AS x, s, 1 FROM pair WHERE 1 = 0

-- OFFSET, other than on an ordered selection
SELECT id FROM pair LIMIT 2 OFFSET 5
SELECT DISTINCT id FROM pair ORDER BY id LIMIT 2 OFFSET 3
SELECT id, COUNT(*) FROM pair GROUP BY id ORDER BY id LIMIT 2 OFFSET 3
SELECT COUNT(*) FROM pair LIMIT 1 OFFSET 1

-- LIMIT above 2^31 - 1
SELECT id FROM pair LIMIT 3000000000

-- HAVING with no GROUP BY, or with no aggregate
SELECT COUNT(*) FROM pair HAVING COUNT(*) > 100
SELECT id FROM pair HAVING id > 4
SELECT s FROM pair GROUP BY s HAVING s = 'red'

-- GROUP BY with a key that is not selected, and no aggregate
SELECT s FROM pair GROUP BY s, b

-- A literal of bytes
SELECT COUNT(*) FROM pair WHERE bin = X'00ff'

-- With null handling: NOT over a null, and COUNT(NULL)
SET enableNullHandling=true; SELECT id FROM pair WHERE NOT (i = 10) ORDER BY id
SET enableNullHandling=true; SELECT COUNT(NULL) FROM pair

-- REGEXP_LIKE
SELECT COUNT(*) FROM pair WHERE REGEXP_LIKE(s, 'r(?=e)')

-- Refused by name, where Pinot fails by a fault of its own, or by what the segments hold
SELECT MIN(s) FROM pair
SELECT MAX(s) FROM pair WHERE id > 1
SELECT AVG(bin) FROM pair
SELECT id FROM (SELECT id FROM pair)
