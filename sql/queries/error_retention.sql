-- name: error_total
SELECT sum(kept) FROM error_groups;

-- name: error_group_sizes
SELECT id, kept FROM error_groups WHERE kept > 1 ORDER BY kept DESC;

-- name: error_arrived_by
SELECT * FROM errors WHERE received_at <= ?1 ORDER BY received_at;

-- name: error_oldest_of_group
SELECT * FROM errors WHERE group_id = ?1 ORDER BY id;

-- name: error_delete
DELETE FROM errors WHERE id = ?1;

-- name: error_group_subtract
UPDATE error_groups SET kept = kept - 1 WHERE id = ?1;

-- name: error_group_delete_empty
DELETE FROM error_groups WHERE id = ?1 AND kept = 0;

-- name: error_receipt_any
SELECT 1 FROM error_receipts WHERE created_at < ?1 LIMIT 1;

-- name: error_receipt_trim
DELETE FROM error_receipts
WHERE rowid IN (SELECT rowid FROM error_receipts WHERE created_at < ?1 LIMIT ?2);
