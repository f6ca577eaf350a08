-- name: sync_files_not_in_other
SELECT v.id, v.path, v.version, v.created_at, c.id, c.project_id, c.sha256, c.size, c.is_utf8,
       c.holds_key
FROM versions v JOIN contents c ON c.id = v.content_id
WHERE v.project_id = ?1 AND v.path > ?2 AND v.path < ?3 AND v.since_change <= ?4
  AND v.until_change IS NULL AND v.since_change > ?5
UNION ALL
SELECT v.id, v.path, v.version, v.created_at, c.id, c.project_id, c.sha256, c.size, c.is_utf8,
       c.holds_key
FROM versions v JOIN contents c ON c.id = v.content_id
WHERE v.project_id = ?1 AND v.path || '' > ?2 AND v.path || '' < ?3 AND v.since_change <= ?4
  AND v.until_change > ?4 AND (v.since_change > ?5 OR v.until_change <= ?5)
ORDER BY 2;

-- name: sync_content_was_there
SELECT 1 FROM versions
WHERE content_id = ?1 AND since_change <= ?2 AND coalesce(until_change > ?2, 1)
LIMIT 1;

-- name: sync_files_with_hash
SELECT v.id, v.path, v.version, v.created_at, c.id, c.project_id, c.sha256, c.size, c.is_utf8,
       c.holds_key
FROM contents c JOIN versions v ON v.content_id = c.id
WHERE c.project_id = ?1 AND c.sha256 = ?2 AND v.since_change <= ?3
  AND coalesce(v.until_change > ?3, 1);
