-- name: link_insert
INSERT INTO links (id, project_id, version_id, port, rev, creator_id, link_key_id, created_at, ttl,
                   expires_at, deadline, origin, handover)
VALUES (max(?1, (SELECT coalesce(max(id), 0) + 1 FROM links)), ?2, nullif(?3, 0), nullif(?4, 0),
        nullif(?5, 0), ?6, (SELECT id FROM link_keys WHERE state = 'signing'),
        ?7, ?8, ?9, ?10, ?11, ?12)
RETURNING id;

-- name: link_list
SELECT l.id, l.project_id, l.port, coalesce(l.rev, v.version), l.deadline, l.link_key_id,
       coalesce(r.entry, v.path), l.creator_id, l.created_at, l.ttl, l.expires_at, l.origin
FROM links l LEFT JOIN versions v ON v.id = l.version_id
LEFT JOIN revs r ON r.project_id = l.project_id AND r.port = l.port AND r.rev = l.rev
WHERE l.project_id = ?1 AND l.id > ?2 AND l.expires_at > ?3 AND coalesce(l.port, 0) <= 65535
ORDER BY l.id LIMIT ?4;

-- name: link_by_id
SELECT l.id, l.project_id, l.port, coalesce(l.rev, v.version), l.deadline, l.link_key_id,
       coalesce(r.entry, v.path), l.creator_id, l.created_at, l.ttl, l.expires_at, l.origin
FROM links l LEFT JOIN versions v ON v.id = l.version_id
LEFT JOIN revs r ON r.project_id = l.project_id AND r.port = l.port AND r.rev = l.rev
WHERE l.project_id = ?1 AND l.id = ?2 AND l.expires_at > ?3;

-- name: link_file
SELECT v.path, c.sha256, c.size, c.is_utf8
FROM links l JOIN versions v ON v.id = l.version_id JOIN contents c ON c.id = v.content_id
WHERE l.id = ?1 AND l.project_id = ?2 AND l.deadline = ?3 AND l.expires_at > ?4;

-- name: link_may_hand_over
SELECT 1 FROM links WHERE id = ?1 AND handover = ?2;

-- name: link_renew
UPDATE links SET expires_at = ?2, creator_id = ?3 WHERE id = ?1;

-- name: link_delete
DELETE FROM links WHERE id = ?1;

-- name: link_delete_of_file
DELETE FROM links WHERE version_id IN (SELECT id FROM versions WHERE project_id = ?1 AND path = ?2);

-- name: link_delete_of_port
DELETE FROM links WHERE project_id = ?1 AND port = ?2 AND ?3 IN (0, rev);

-- name: link_delete_of_project
DELETE FROM links WHERE project_id = ?1;

-- name: link_delete_expired
DELETE FROM links WHERE id IN (SELECT id FROM links WHERE expires_at <= ?1 LIMIT 500);
