-- name: browser_page_get
SELECT due_at, used_at, failure, failed_rev FROM browser_pages WHERE project_id = ?1 AND port = ?2;

-- name: browser_page_of_project
SELECT port FROM browser_pages WHERE project_id = ?1 AND failure IS NULL ORDER BY used_at DESC LIMIT 1;

-- name: browser_page_want
INSERT INTO browser_pages (project_id, port, due_at, used_at) VALUES (?1, ?2, ?3, ?4)
ON CONFLICT (project_id, port) DO UPDATE
SET due_at = CASE WHEN failure IS NULL THEN min(due_at, ?3) ELSE ?3 END, used_at = ?4, failure = NULL;

-- name: browser_page_list
SELECT b.project_id, p.name, b.port, b.due_at, b.used_at
FROM browser_pages b JOIN projects p ON p.id = b.project_id
WHERE b.failure IS NULL AND p.name IS NOT NULL ORDER BY b.due_at;

-- name: browser_page_has_work
SELECT 1
WHERE EXISTS (SELECT 1 FROM ports p JOIN revs r USING (project_id, port)
              WHERE p.project_id = ?1 AND p.port = ?2 AND p.serving = 1 AND r.rev = p.last_rev
                AND r.outcome IS NULL)
   OR EXISTS (SELECT 1 FROM snippets WHERE project_id = ?1 AND claimed_by IS NULL)
   OR EXISTS (SELECT 1 FROM screenshots WHERE project_id = ?1 AND port = ?2 AND done = 0);

-- name: browser_page_fail
UPDATE browser_pages
SET failure = ?3, failed_rev = (SELECT rev FROM ports WHERE project_id = ?1 AND port = ?2)
WHERE project_id = ?1 AND port = ?2;

-- Not if it has been asked for again since the worker looked.
-- name: browser_page_delete
DELETE FROM browser_pages WHERE project_id = ?1 AND port = ?2 AND used_at = ?3;

-- name: screenshot_insert
INSERT INTO screenshots (id, project_id, port, rev, width, height, created_at)
VALUES (max(?1, (SELECT coalesce(max(id), 0) + 1 FROM screenshots)), ?2, ?3, ?4, ?5, ?6, ?7)
RETURNING id;

-- name: screenshot_count_waiting
SELECT count(*) FROM screenshots WHERE project_id = ?1 AND done = 0;

-- name: screenshot_next
SELECT id, rev, width, height FROM screenshots WHERE project_id = ?1 AND port = ?2 AND done = 0
ORDER BY id LIMIT 1;

-- name: screenshot_finish
UPDATE screenshots SET done = 1, rev = ?2, png = ?3, failure = ?4 WHERE id = ?1;

-- name: screenshot_fail_waiting
UPDATE screenshots SET done = 1, failure = ?3 WHERE project_id = ?1 AND port = ?2 AND done = 0;

-- name: screenshot_progress
SELECT done, rev, failure, png FROM screenshots WHERE id = ?1 AND project_id = ?2;

-- name: screenshot_delete
DELETE FROM screenshots WHERE id = ?1;

-- name: screenshot_delete_abandoned
DELETE FROM screenshots WHERE created_at < ?1;
