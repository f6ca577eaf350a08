-- A repeated error or warning folds wherever it is. Any other line folds only into the last one,
-- because the order of what a program prints matters.
-- name: console_fold
UPDATE console SET seq = ?5, count = count * (1 - borrowed) + ?6, borrowed = 0
WHERE project_id = ?1 AND port = ?2 AND rev = ?3 AND digest = ?4
  AND (level IN ('error', 'warn') OR seq = ?5 - 1);

-- name: console_insert
INSERT INTO console (project_id, port, rev, digest, seq, count, level, text, source, line, col,
                     borrowed, first_error)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12,
        ?7 = 'error' AND NOT EXISTS (SELECT 1 FROM console WHERE project_id = ?1 AND port = ?2
                                     AND rev = ?3 AND first_error = 1));

-- name: console_has
SELECT 1 FROM console WHERE project_id = ?1 AND port = ?2 AND rev = ?3 AND digest = ?4;

-- The first host to report on a rev speaks for it, for as long as that host is there.
-- name: console_elect_speaker
UPDATE revs
SET speaker = coalesce((SELECT client FROM hosts h WHERE h.project_id = ?1 AND h.client = speaker
                        AND h.port >= 0 AND h.until > ?5), ?4)
WHERE project_id = ?1 AND port = ?2 AND rev = ?3
RETURNING speaker, outcome;

-- name: console_count
SELECT count(*) FROM console WHERE project_id = ?1 AND port = ?2;

-- name: console_trim
DELETE FROM console
WHERE project_id = ?1 AND port = ?2
  AND seq IN (SELECT seq FROM console WHERE project_id = ?1 AND port = ?2
              AND NOT (first_error = 1 AND rev > ?3) ORDER BY seq LIMIT ?4)
RETURNING seq;

-- name: console_set_counters
UPDATE ports SET last_line = ?3, dropped_line = ?4 WHERE project_id = ?1 AND port = ?2;

-- name: console_since
SELECT seq, rev, level, text, source, line, col, count FROM console
WHERE project_id = ?1 AND port = ?2 AND seq > ?3 ORDER BY seq;

-- name: console_of_rev
SELECT seq, rev, level, text, source, line, col, count FROM console
WHERE project_id = ?1 AND port = ?2 AND rev = ?3 ORDER BY first_error DESC, seq;

-- name: console_first_error
SELECT seq, rev, level, text, source, line, col, count FROM console
WHERE project_id = ?1 AND port = ?2 AND rev = ?3 AND first_error = 1;
