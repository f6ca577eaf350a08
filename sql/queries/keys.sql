-- The id is never that of a revoked key, even if the clock has gone back.
-- name: key_insert
INSERT INTO keys (id, sha256, role, name, projects, parent_id, created_at, expires_at, session_id)
VALUES (max(?1, (SELECT coalesce(max(id), 0) + 1 FROM keys),
            (SELECT coalesce(max(id), 0) + 1 FROM revoked_keys)),
        ?2, ?3, ?4, ?5, nullif(?6, 0), ?7, nullif(?8, 0), nullif(?9, 0))
RETURNING id;

-- name: key_by_hash
SELECT id, role, name, projects, parent_id, created_at, expires_at FROM keys WHERE sha256 = ?1;

-- name: key_by_id
SELECT id, role, name, projects, parent_id, created_at, expires_at FROM keys WHERE id = ?1;

-- name: key_list
SELECT id, role, name, projects, parent_id, created_at, expires_at FROM keys
WHERE parent_id IS NULL AND id > ?1 AND coalesce(expires_at > ?2, 1)
ORDER BY id LIMIT ?3;

-- name: key_note_revoked
INSERT INTO revoked_keys (id) VALUES (?1) ON CONFLICT DO NOTHING;

-- name: key_delete
DELETE FROM keys WHERE id = ?1;

-- name: key_delete_expired
DELETE FROM keys WHERE id IN (SELECT id FROM keys WHERE expires_at < ?1 LIMIT 500);

-- name: key_delete_viewers
DELETE FROM keys WHERE parent_id IS NOT NULL AND projects = ?1;
