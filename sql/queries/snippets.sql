-- name: snippet_insert
INSERT INTO snippets (id, project_id, rev, created_at, code)
VALUES (max(?1, (SELECT coalesce(max(id), 0) + 1 FROM snippets)), ?2, ?3, ?4, ?5)
RETURNING id;

-- name: snippet_claim
UPDATE snippets SET claimed_by = ?3 WHERE id = ?1 AND project_id = ?2 AND claimed_by IS NULL
RETURNING rev, code;

-- name: snippet_finish
UPDATE snippets SET status = ?4, duration_ms = ?5, entries = ?6
WHERE id = ?1 AND project_id = ?2 AND claimed_by = ?3 AND status IS NULL;

-- name: snippet_progress
SELECT rev, created_at, claimed_by, status, duration_ms, entries FROM snippets
WHERE id = ?1 AND project_id = ?2;

-- name: snippet_delete
DELETE FROM snippets WHERE id = ?1;

-- name: snippet_delete_abandoned
DELETE FROM snippets WHERE created_at < ?1;

-- name: snippet_list_unclaimed
SELECT id FROM snippets WHERE project_id = ?1 AND claimed_by IS NULL ORDER BY id;
