-- Immediate, because a read that turns into a write fails at once if another has written since.
-- name: begin_write
BEGIN IMMEDIATE;

-- name: begin_read
BEGIN;

-- name: commit
COMMIT;

-- name: savepoint
SAVEPOINT member;

-- name: savepoint_undo
ROLLBACK TO member;

-- name: savepoint_release
RELEASE member;

-- It moves whenever another connection commits.
-- name: data_version
PRAGMA data_version;
