-- name: error_serial
SELECT serial FROM error_state;

-- name: error_serial_set
UPDATE error_state SET serial = ?1;

-- name: error_insert
INSERT INTO errors VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT DO NOTHING;

-- name: error_group_by_key
SELECT id FROM error_groups WHERE key = ?1;

-- The level and the times are those of no errors yet: error_group_add sets them.
-- name: error_group_insert
INSERT INTO error_groups (id, key, grouped_by, family, sketch, template, title, source, level,
                          first_seen, last_seen)
VALUES (max(?1, (SELECT coalesce(max(id), 0) + 1 FROM error_groups)), ?2, ?3, nullif(?4, 0), ?5, ?6,
        ?7, ?8, 0, 9223372036854775807, 0)
RETURNING id;

-- The newest, so that a family which has filled up can still learn. Templates that have been joined
-- have places of their own, so that no flood of one-offs can push them out.
-- name: error_sketches
SELECT * FROM (SELECT id, sketch FROM error_groups WHERE family = ?1 AND joined = 0
               ORDER BY id DESC LIMIT ?2)
UNION ALL
SELECT * FROM (SELECT id, sketch FROM error_groups WHERE family = ?1 AND joined = 1
               ORDER BY id DESC LIMIT ?2);

-- name: error_template
SELECT template FROM error_groups WHERE id = ?1;

-- name: error_template_set
UPDATE error_groups SET template = ?2, sketch = ?3, title = ?4, joined = 1
WHERE id = ?1 AND (joined = 0 OR template != ?2);

-- name: error_receipt
SELECT body_sha256, ids FROM error_receipts WHERE key_id = ?1 AND name = ?2 AND position = ?3;

-- name: error_receipt_insert
INSERT INTO error_receipts VALUES (?1, ?2, ?3, ?4, ?5, ?6);
