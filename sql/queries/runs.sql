-- name: run_insert
INSERT INTO runs (id, subject_kind, error_id, group_id, window_from, window_to, question, retry_of,
                  created_by, idempotency_key, order_sha256, created_at, deadline_at)
VALUES (max(?1, (SELECT coalesce(max(id), 0) + 1 FROM runs)), ?2, ?3, ?4, ?5, ?6, ?7, nullif(?8, 0),
        ?9, ?10, ?11, ?12, ?13)
RETURNING id;

-- name: run_by_id
SELECT * FROM run_rows WHERE id = ?1;

-- name: run_list
SELECT * FROM run_rows WHERE id < ?1 ORDER BY id DESC LIMIT ?2;

-- name: run_list_by_status
WITH statuses (name) AS (VALUES ('queued'), ('running'), ('succeeded'), ('failed'), ('cancelled'))
SELECT * FROM run_rows WHERE id IN (
    SELECT id FROM runs
    WHERE id < ?1 AND status IN (SELECT name FROM statuses WHERE instr(?3, name) > 0)
    ORDER BY id DESC LIMIT ?2)
ORDER BY id DESC;

-- name: run_by_idempotency_key
SELECT id, order_sha256 FROM runs WHERE created_by = ?1 AND idempotency_key = ?2;

-- name: run_unfinished_retry
SELECT id FROM runs WHERE retry_of = ?1 AND status IN ('queued', 'running');

-- name: run_count_queued
SELECT count(*) FROM runs WHERE status = 'queued';

-- name: run_set_step
UPDATE runs SET phase = ?2, step = ?3, attempt = ?4, wake_at = ?5 WHERE id = ?1;

-- name: run_finish
UPDATE runs SET status = ?2, finished_at = ?3, error_code = ?4, error_message = ?5, diagnosis = ?6,
                phase = NULL, worker_id = NULL
WHERE id = ?1;

-- name: run_delete_old
DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE finished_at < ?1 LIMIT 100);

-- name: trail_insert
INSERT INTO run_events (run_id, seq, key, type, step, attempt, at, duration, data)
SELECT ?1, coalesce(max(seq), 0) + 1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 FROM run_events WHERE run_id = ?1;

-- name: trail_since
SELECT seq, key, type, step, attempt, at, duration, kept_from, data
FROM run_events WHERE run_id = ?1 AND seq > ?2 ORDER BY seq;

-- name: trail_outcomes
SELECT seq, key, type, step, attempt, at, duration, kept_from, data
FROM run_events WHERE run_id = ?1 AND type IN ('evidence', 'model_reply', 'step_failed') ORDER BY seq;

-- name: trail_event_time
SELECT at FROM run_events WHERE run_id = ?1 AND key = ?2;

-- name: trail_count_starts
SELECT count(*) FROM run_events WHERE run_id = ?1 AND type = 'started';

-- name: trail_first_mention
SELECT seq FROM run_events WHERE run_id = ?1 AND type = 'evidence' AND instr(data, ?2) > 0
ORDER BY seq LIMIT 1;

-- The finished steps, each with the request that it answered, after the new run's first event.
-- name: trail_keep
INSERT INTO run_events (run_id, seq, key, type, step, attempt, at, duration, kept_from, data)
SELECT ?2, 1 + row_number() OVER (ORDER BY e.seq), e.key, e.type, e.step, e.attempt, e.at,
       e.duration, coalesce(e.kept_from, ?1), e.data
FROM run_events e
WHERE e.run_id = ?1 AND e.type <> 'step_failed' AND EXISTS (
    SELECT 1 FROM run_events done
    WHERE done.run_id = ?1 AND done.key = e.step AND done.attempt = e.attempt);
