-- name: error_stand_in_key
SELECT stand_in_key FROM error_state;

-- name: error_by_id
SELECT * FROM errors WHERE id = ?1;

-- name: error_id_range
SELECT (SELECT min(id) FROM errors), (SELECT max(id) FROM errors);

-- name: error_list
SELECT * FROM errors WHERE id BETWEEN ?1 AND ?2 ORDER BY id DESC LIMIT ?3;

-- name: error_list_matching
SELECT e.* FROM error_search s CROSS JOIN errors e ON e.id = s.rowid
WHERE error_search MATCH ?4 AND s.rowid BETWEEN ?1 AND ?2 ORDER BY s.rowid DESC LIMIT ?3;

-- name: error_first_of_group
SELECT id FROM errors WHERE group_id = ?1 AND id BETWEEN ?2 AND ?3 ORDER BY id LIMIT 1;

-- name: error_last_of_group
SELECT id FROM errors WHERE group_id = ?1 AND id BETWEEN ?2 AND ?3 ORDER BY id DESC LIMIT 1;

-- name: error_search_add
INSERT INTO error_search (rowid, message, stack, context, facets) VALUES (?1, ?2, ?3, ?4, ?5);

-- name: error_search_remove
INSERT INTO error_search (error_search, rowid, message, stack, context, facets)
VALUES ('delete', ?1, ?2, ?3, ?4, ?5);

-- name: error_group_by_id
SELECT grouped_by, title, source, level, first_seen, last_seen, seen,
       (SELECT max(id) FROM errors WHERE group_id = ?1)
FROM error_groups WHERE id = ?1;

-- name: error_group_matching
SELECT id FROM error_groups WHERE instr(lower(title), lower(?5))
UNION
SELECT group_id FROM errors WHERE id IN (
    SELECT rowid FROM error_search WHERE error_search MATCH ?4 AND rowid BETWEEN ?1 AND ?2
    ORDER BY rowid DESC LIMIT ?3)
ORDER BY 1;

-- name: error_group_add
UPDATE error_groups
SET level = max(level, ?2), first_seen = min(first_seen, ?3), last_seen = max(last_seen, ?4),
    seen = seen + ?5, kept = kept + ?5
WHERE id = ?1;

-- name: error_count_add
INSERT INTO error_counts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
ON CONFLICT DO UPDATE SET count = count + excluded.count;

-- name: error_count_spans
SELECT group_id, level, count FROM error_counts
WHERE span = ?5 AND start >= ?1 AND start < ?2
  AND (?3 IS NULL OR source = ?3) AND (?4 IS NULL OR environment = ?4);

-- name: error_count_rows
SELECT group_id, level, 1 FROM errors
WHERE id BETWEEN ?1 AND ?2 AND (?3 IS NULL OR source = ?3) AND (?4 IS NULL OR environment = ?4);

-- name: error_count_surplus
SELECT start FROM error_counts WHERE span = ?1 ORDER BY start DESC LIMIT 1 OFFSET ?2;

-- name: error_count_any
SELECT 1 FROM error_counts WHERE span = ?1 AND start <= ?2 LIMIT 1;

-- name: error_count_trim
DELETE FROM error_counts
WHERE span = ?1 AND start <= (
    SELECT max(start) FROM (
        SELECT start FROM error_counts WHERE span = ?1 AND start <= ?2 ORDER BY start LIMIT ?3));

-- name: error_group_standing
SELECT level, first_seen FROM error_groups WHERE id = ?1;
