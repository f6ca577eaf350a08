-- Immediate, because a read that turns into a write fails at once if another has written since.
-- name: begin_write
BEGIN IMMEDIATE;

-- name: begin_read
BEGIN;

-- name: commit
COMMIT;
