-- name: key_insert
INSERT INTO keys (id, sha256, role, name, projects, parent_id, created_at, expires_at)
VALUES (max(?1, (SELECT coalesce(max(id), 0) + 1 FROM keys)), ?2, ?3, ?4, ?5, nullif(?6, 0), ?7,
        nullif(?8, 0))
RETURNING id;

-- name: key_by_hash
SELECT id, role, name, projects, parent_id, created_at, expires_at FROM keys WHERE sha256 = ?1;

-- name: key_by_id
SELECT id, role, name, projects, parent_id, created_at, expires_at FROM keys WHERE id = ?1;

-- name: key_list
SELECT id, role, name, projects, parent_id, created_at, expires_at FROM keys
WHERE parent_id IS NULL AND id > ?1 AND coalesce(expires_at > ?2, 1)
ORDER BY id LIMIT ?3;

-- name: key_delete
DELETE FROM keys WHERE id = ?1;

-- name: key_delete_expired
DELETE FROM keys WHERE id IN (SELECT id FROM keys WHERE expires_at < ?1 LIMIT 1000);

-- name: key_delete_viewers
DELETE FROM keys WHERE parent_id IS NOT NULL AND projects = ?1;
