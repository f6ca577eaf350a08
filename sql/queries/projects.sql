-- name: project_by_name
SELECT id, name, created_at, last_change, files, old_versions, bytes FROM projects WHERE name = ?1;

-- name: project_list
SELECT id, name, created_at, last_change, files, old_versions, bytes FROM projects
WHERE name > ?1 ORDER BY name;

-- name: project_insert
INSERT INTO projects (id, name, created_at)
VALUES (max(?1, (SELECT coalesce(max(id), 0) + 1 FROM projects)), ?2, ?3);

-- name: project_set_change
UPDATE projects SET last_change = ?2 WHERE id = ?1;

-- name: project_unname
UPDATE projects SET name = NULL WHERE id = ?1;

-- name: project_is_deleted
SELECT 1 FROM projects WHERE id = ?1 AND name IS NULL;

-- name: project_next_deleted
SELECT id FROM projects WHERE name IS NULL LIMIT 1;

-- name: project_delete_some_versions
DELETE FROM versions WHERE id IN (SELECT id FROM versions WHERE project_id = ?1 LIMIT 2000);

-- In the order of writing, which leaves the file's last pages where cutting it finds them fastest.
-- name: project_first_contents
SELECT id, size FROM contents WHERE project_id = ?1 ORDER BY +id LIMIT 1024;

-- name: project_delete_content
DELETE FROM contents WHERE id = ?1;

-- name: project_delete
DELETE FROM projects WHERE id = ?1;
