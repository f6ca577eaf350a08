-- name: port_by_number
SELECT project_id, port, serving, rev, last_rev, error, last_line, dropped_line FROM ports
WHERE project_id = ?1 AND port = ?2 AND rev > 0;

-- name: port_list
SELECT project_id, port, serving, rev, last_rev, error, last_line, dropped_line FROM ports
WHERE project_id = ?1 AND serving = 1 ORDER BY port;

-- name: port_show
UPDATE ports SET rev = ?3, serving = 1, stopped_at = NULL WHERE project_id = ?1 AND port = ?2;

-- name: port_set_error
UPDATE ports SET error = ?3 WHERE project_id = ?1 AND port = ?2 AND error IS DISTINCT FROM ?3;

-- name: port_stop
UPDATE ports SET serving = 0, error = NULL, stopped_at = ?3 WHERE project_id = ?1 AND port = ?2;

-- name: port_clear_next_stopped
UPDATE ports SET stopped_at = NULL, dropped_line = last_line
WHERE (project_id, port) = (SELECT project_id, port FROM ports WHERE stopped_at < ?1 LIMIT 1)
RETURNING project_id, port;

-- name: port_clear_console
DELETE FROM console WHERE project_id = ?1 AND port = ?2;

-- name: port_clear_browser_page
DELETE FROM browser_pages WHERE project_id = ?1 AND port = ?2 AND failure IS NOT NULL;

-- name: port_drop_pending
DELETE FROM revs WHERE project_id = ?1 AND port = ?2 AND pending = 1;

-- name: event_insert
INSERT INTO events (project_id, seq, type, port, rev, snippet_id)
VALUES (?1, (SELECT coalesce(max(seq), 0) + 1 FROM events WHERE project_id = ?1), ?2, nullif(?3, 0),
        nullif(?4, 0), nullif(?5, 0))
RETURNING seq;

-- name: event_trim
DELETE FROM events WHERE project_id = ?1 AND seq <= ?2;

-- name: event_last
SELECT max(seq) FROM events WHERE project_id = ?1;

-- name: event_list
SELECT seq, type, port, rev, snippet_id FROM events WHERE project_id = ?1 AND seq > ?2 ORDER BY seq;

-- No poll lasts a minute, so a later `until` is from before the clock was put back.
-- name: host_is_noted
SELECT 1 FROM hosts
WHERE project_id = ?1 AND client = ?2 AND key_id = ?3 AND port = ?4 AND in_tab = ?5
  AND until BETWEEN ?6 AND ?6 + 60000;

-- name: host_note
INSERT INTO hosts (project_id, client, key_id, port, in_tab, until) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
ON CONFLICT (project_id, client) DO UPDATE SET key_id = ?3, port = ?4, in_tab = ?5, until = ?6
WHERE hosts.port >= 0;

-- name: host_any
SELECT 1 FROM hosts
WHERE project_id = ?1 AND port >= 0 AND until BETWEEN ?3 + 1 AND ?3 + 60000
  AND CASE WHEN ?2 = 0 THEN in_tab = 0 ELSE port IN (0, ?2) END
LIMIT 1;

-- name: host_delete_gone
DELETE FROM hosts WHERE until NOT BETWEEN ?1 + 1 AND ?1 + 60000;
