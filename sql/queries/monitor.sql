-- name: monitor_previews
SELECT (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size),
       (SELECT count(*) FROM projects WHERE name IS NOT NULL),
       (SELECT count(*) FROM links WHERE expires_at > ?1),
       (SELECT count(*) FROM ports WHERE serving = 1);

-- name: monitor_runs
SELECT (SELECT count(*) FROM runs WHERE status = 'queued'),
       (SELECT count(*) FROM runs WHERE status = 'running'),
       (SELECT min(created_at) FROM runs WHERE status = 'queued'),
       (SELECT count(*) FROM runs WHERE finished_at > ?1 AND +status = 'failed');
