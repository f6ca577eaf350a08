-- name: link_key_list
SELECT id, secret FROM link_keys LIMIT ?1;

-- name: link_key_count
SELECT count(*) FROM link_keys;

-- name: link_key_insert_first
INSERT INTO link_keys (id, secret, state, created_at)
SELECT 1, ?1, 'signing', ?2 WHERE NOT EXISTS (SELECT 1 FROM link_keys);

-- The lowest id that is free, since a link has two bytes for it.
-- name: link_key_insert
INSERT INTO link_keys (id, secret, state, created_at)
SELECT min(id) + 1, ?1, 'new', ?2 FROM (SELECT 0 AS id UNION SELECT id FROM link_keys) AS taken
WHERE id + 1 NOT IN (SELECT id FROM link_keys);

-- name: link_key_retire
UPDATE link_keys SET state = 'retired' WHERE state = 'signing';

-- name: link_key_promote
UPDATE link_keys SET state = 'signing' WHERE secret = ?1;

-- name: link_key_end_old_links
DELETE FROM links WHERE link_key_id IN (SELECT id FROM link_keys WHERE state <> 'signing');

-- A key that is still new after ?1 is from a rotation that was cut short.
-- name: link_key_delete_unused
DELETE FROM link_keys
WHERE (state = 'retired' OR (state = 'new' AND created_at < ?1))
  AND NOT EXISTS (SELECT 1 FROM links WHERE link_key_id = link_keys.id);

-- name: link_key_old_links
SELECT count(*), max(deadline) FROM links
WHERE expires_at > ?1 AND link_key_id IN (SELECT id FROM link_keys WHERE state <> 'signing');
