-- name: content_by_hash
SELECT id, size, is_utf8, holds_key FROM contents WHERE project_id = ?1 AND sha256 = ?2;

-- name: content_insert
INSERT INTO contents (project_id, sha256, size, is_utf8, holds_key) VALUES (?1, ?2, ?3, ?4, ?5)
RETURNING id;

-- name: content_insert_bytes
INSERT INTO content_bytes (content_id, data) VALUES (?1, ?2);

-- name: content_bytes
SELECT b.data FROM contents c JOIN content_bytes b ON b.content_id = c.id
WHERE c.project_id = ?1 AND c.sha256 = ?2;

-- name: content_stage
UPDATE contents SET staged_until = nullif(?2, 0) WHERE id = ?1;

-- name: content_unstage
UPDATE contents SET staged_until = NULL WHERE id = ?1 AND staged_until IS NOT NULL;

-- name: content_next_stale
SELECT id FROM contents WHERE staged_until < ?1 LIMIT 1;

-- name: content_delete_unused
DELETE FROM contents
WHERE id = ?1 AND staged_until IS NULL AND NOT EXISTS (SELECT 1 FROM versions WHERE content_id = ?1);

-- name: content_total
SELECT bytes FROM totals;
