SELECT * FROM orders
SELECT * FROM orders ORDER BY orderId LIMIT 200
SELECT * FROM orders ORDER BY orderId DESC LIMIT 5 OFFSET 48
SELECT COUNT(*) FROM orders
SELECT COUNT(*) FROM orders WHERE status = 'completed'
SELECT COUNT(DISTINCT customerId), COUNT(DISTINCT productId) FROM orders
SELECT DISTINCT status FROM orders ORDER BY status
SELECT region, COUNT(*) FROM orders GROUP BY region ORDER BY region
SELECT region, status, COUNT(*) FROM orders GROUP BY region, status LIMIT 100
SELECT productId, COUNT(*) FROM orders GROUP BY productId HAVING COUNT(*) > 2 ORDER BY COUNT(*) DESC
SELECT orderId FROM orders WHERE orderId LIKE 'eu00%' AND status <> 'pending' ORDER BY orderId
SELECT orderId, status FROM orders WHERE region = 'mars'
SELECT $segmentName, COUNT(*) FROM orders GROUP BY $segmentName ORDER BY $segmentName
SELECT nothing FROM orders
SELECT * FROM nothing
SELECT * FROM ordersUS
SELECT FROM orders
