-- name: file_current
SELECT v.id, v.path, v.version, v.created_at, c.id, c.project_id, c.sha256, c.size, c.is_utf8,
       c.holds_key
FROM versions v JOIN contents c ON c.id = v.content_id
WHERE v.project_id = ?1 AND v.path = ?2 AND v.until_change IS NULL;

-- name: file_version
SELECT v.id, v.path, v.version, v.created_at, c.id, c.project_id, c.sha256, c.size, c.is_utf8,
       c.holds_key
FROM versions v JOIN contents c ON c.id = v.content_id
WHERE v.project_id = ?1 AND v.path = ?2 AND v.version = ?3 AND v.deleted = 0;

-- name: file_list
SELECT v.id, v.path, v.version, v.created_at, c.id, c.project_id, c.sha256, c.size, c.is_utf8,
       c.holds_key
FROM versions v JOIN contents c ON c.id = v.content_id
WHERE v.project_id = ?1 AND v.path > ?2 AND v.path < ?3 AND v.until_change IS NULL
ORDER BY v.path LIMIT ?4;

-- name: file_list_versions
SELECT v.id, v.path, v.version, v.created_at, c.id, c.project_id, c.sha256, c.size, c.is_utf8,
       c.holds_key
FROM versions v JOIN contents c ON c.id = v.content_id
WHERE v.project_id = ?1 AND v.path = ?2 AND v.version < ?3 AND v.deleted = 0
ORDER BY v.version DESC LIMIT ?4;

-- name: file_replace
UPDATE versions SET until_change = ?2, replaced_at = ?3 WHERE id = ?1;

-- name: file_insert
INSERT INTO versions (project_id, path, version, content_id, created_at, since_change)
VALUES (?1, ?2,
        (SELECT coalesce(max(version), 0) + 1 FROM versions WHERE project_id = ?1 AND path = ?2),
        ?3, ?4, ?5)
RETURNING id, version;

-- name: file_mark_deleted
UPDATE versions SET deleted = 1 WHERE project_id = ?1 AND path = ?2 AND deleted = 0;
