-- A heartbeat that lies a whole lease ahead is from before the clock was put back.
-- name: lease_find_abandoned
SELECT id FROM runs
WHERE status = 'running' AND coalesce(worker_id, 0) <> ?1
  AND (lease_until <= ?2 OR heartbeat_at - ?2 > lease_until - heartbeat_at)
ORDER BY id LIMIT 1;

-- name: lease_find_overdue
SELECT id FROM runs WHERE finished_at IS NULL AND deadline_at <= ?1 ORDER BY deadline_at LIMIT 1;

-- name: lease_find_queued
SELECT id FROM runs
WHERE status = 'queued'
  AND (SELECT count(*) FROM runs WHERE status = 'running' AND worker_id = ?1) < ?2
ORDER BY id LIMIT 1;

-- name: lease_find_ready
SELECT id FROM runs
WHERE status = 'running' AND worker_id = ?1 AND in_flight IS NULL AND wake_at <= ?2
ORDER BY wake_at, id LIMIT 1;

-- name: lease_take
UPDATE runs SET status = 'running', phase = coalesce(phase, 'collecting_evidence'), worker_id = ?2,
                started_at = coalesce(started_at, ?3), heartbeat_at = ?3, lease_until = ?4,
                wake_at = wake_at - max(coalesce(heartbeat_at, 0) - ?3, 0)
WHERE id = ?1;

-- A wake time that is nearer the new clock than the old was set after a step forward, and before
-- the worker noticed it. Moving it again would stall the run for as long as the step.
-- name: lease_shift
UPDATE runs SET deadline_at = deadline_at + ?2,
                wake_at = wake_at + CASE WHEN ?2 > 0 AND wake_at > ?3 - ?2 / 2 THEN 0 ELSE ?2 END
WHERE status = 'running' AND worker_id = ?1;

-- name: lease_is_held
SELECT 1 FROM runs WHERE id = ?1 AND worker_id = ?2 AND in_flight IS ?3;

-- name: lease_renew
UPDATE runs SET heartbeat_at = ?2, lease_until = ?3 WHERE status = 'running' AND worker_id = ?1;

-- name: lease_release_idle
UPDATE runs SET worker_id = NULL, lease_until = 0
WHERE status = 'running' AND worker_id = ?1 AND in_flight IS NULL;

-- name: worker_sighting_set
UPDATE worker_sighting SET seen_at = ?1;

-- name: worker_sighting_get
SELECT seen_at FROM worker_sighting;
