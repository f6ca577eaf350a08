-- name: session_insert
INSERT INTO sessions (sha256, key_id, is_link, expires_at) VALUES (?1, ?2, ?3, ?4);

-- name: session_key
SELECT key_id FROM sessions WHERE sha256 = ?1 AND is_link = ?2 AND expires_at > ?3;

-- name: session_delete
DELETE FROM sessions WHERE sha256 = ?1;

-- name: session_delete_expired
DELETE FROM sessions WHERE expires_at <= ?1;
