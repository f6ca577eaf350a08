-- name: session_insert
INSERT INTO sessions (id, sha256, key_id, is_link, created_at, expires_at)
VALUES (max(?1, (SELECT coalesce(max(id), 0) + 1 FROM sessions)), ?2, ?3, ?4, ?5, ?6);

-- name: session_by_hash
SELECT id, key_id FROM sessions WHERE sha256 = ?1 AND is_link = ?2 AND expires_at > ?3;

-- name: session_expiry
SELECT expires_at FROM sessions WHERE id = ?1;

-- name: session_delete
DELETE FROM sessions WHERE id = ?1;

-- name: session_delete_expired
DELETE FROM sessions WHERE id IN (SELECT id FROM sessions WHERE expires_at <= ?1 LIMIT 500);
