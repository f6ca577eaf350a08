-- `spare_versions` is a view of the old versions that nothing needs. It cannot take the time as a
-- parameter, so expired links are deleted before it is read.

-- name: history_oldest_of_project
SELECT id, content_id FROM spare_versions WHERE project_id = ?1 ORDER BY until_change LIMIT 64;

-- name: history_oldest_of_all
SELECT id, content_id FROM spare_versions
WHERE replaced_at IS NOT NULL AND content_id IS NOT NULL ORDER BY replaced_at LIMIT 64;

-- name: history_expired
SELECT id, content_id FROM spare_versions
WHERE replaced_at < ?1 AND content_id IS NOT NULL AND deleted = 0 ORDER BY replaced_at LIMIT 64;

-- name: history_to_erase
SELECT id, content_id FROM spare_versions
WHERE project_id = ?1 AND deleted = 1 AND content_id IS NOT NULL LIMIT 64;

-- name: history_drop
DELETE FROM versions WHERE id = ?1;

-- name: history_erase
UPDATE versions SET content_id = NULL WHERE id = ?1;
