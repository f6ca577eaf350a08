-- name: rev_by_number
SELECT project_id, port, rev, change, prefix, entry, include, files, bytes, created_at, publish_at,
       pending, outcome, load_ms
FROM revs WHERE project_id = ?1 AND port = ?2 AND rev = ?3;

-- name: rev_by_link
SELECT project_id, port, rev, change, prefix, entry, include, files, bytes, created_at, publish_at,
       pending, outcome, load_ms
FROM revs
WHERE (project_id, port, rev) = (SELECT project_id, port, rev FROM links
                                 WHERE id = ?1 AND project_id = ?2 AND deadline = ?3
                                   AND expires_at > ?4);

-- A pending rev is always its port's last, so the revs that links keep alive are not read.
-- name: rev_list_pending
SELECT r.port, r.rev, r.publish_at
FROM ports p CROSS JOIN revs r
WHERE p.project_id = ?1 AND p.last_rev > p.rev
  AND (r.project_id, r.port, r.rev) = (p.project_id, p.port, p.last_rev) AND r.pending = 1;

-- name: rev_take_number
INSERT INTO ports (project_id, port, last_rev) VALUES (?1, ?2, 1)
ON CONFLICT (project_id, port) DO UPDATE SET last_rev = last_rev + 1
RETURNING last_rev;

-- name: rev_save
INSERT INTO revs (project_id, port, rev, change, prefix, entry, include, files, bytes, created_at,
                  publish_at, pending)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
ON CONFLICT (project_id, port, rev) DO UPDATE
SET change = ?4, files = ?8, bytes = ?9, publish_at = ?11;

-- name: rev_publish
UPDATE revs SET pending = 0 WHERE project_id = ?1 AND port = ?2 AND rev = ?3;

-- name: rev_set_outcome
UPDATE revs SET outcome = ?4, load_ms = coalesce(load_ms, nullif(?5, -1))
WHERE project_id = ?1 AND port = ?2 AND rev = ?3;

-- name: rev_delete_spare
DELETE FROM revs
WHERE project_id = ?1 AND (port, rev) IN (SELECT port, rev FROM spare_revs WHERE project_id = ?1);

-- name: rev_next_project_with_spare
SELECT project_id FROM spare_revs WHERE project_id > ?1 ORDER BY project_id LIMIT 1;

-- name: rev_file
SELECT v.id, v.path, v.version, v.created_at, c.id, c.project_id, c.sha256, c.size, c.is_utf8,
       c.holds_key
FROM versions v JOIN contents c ON c.id = v.content_id
WHERE v.id = (SELECT id FROM versions WHERE project_id = ?1 AND path = ?2 AND since_change <= ?3
              ORDER BY version DESC LIMIT 1)
  AND coalesce(v.until_change > ?3, 1);

-- In two halves, so that it reads no version that had been replaced by then. `|| ''` keeps the
-- second half off the index by path, which holds them all.
-- name: rev_files
SELECT v.id, v.path, v.version, v.created_at, c.id, c.project_id, c.sha256, c.size, c.is_utf8,
       c.holds_key
FROM versions v JOIN contents c ON c.id = v.content_id
WHERE v.project_id = ?1 AND v.path > ?2 AND v.path < ?3 AND v.since_change <= ?4
  AND v.until_change IS NULL
UNION ALL
SELECT v.id, v.path, v.version, v.created_at, c.id, c.project_id, c.sha256, c.size, c.is_utf8,
       c.holds_key
FROM versions v JOIN contents c ON c.id = v.content_id
WHERE v.project_id = ?1 AND v.path || '' > ?2 AND v.path || '' < ?3 AND v.since_change <= ?4
  AND v.until_change > ?4
ORDER BY 2;
