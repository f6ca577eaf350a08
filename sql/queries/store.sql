-- The file as a whole.

-- name: store_identity
SELECT user_version, application_id, user_version = 0 AND NOT EXISTS (SELECT 1 FROM sqlite_schema)
FROM pragma_user_version, pragma_application_id;

-- name: store_version
PRAGMA user_version;

-- name: store_free_bytes
SELECT freelist_count * page_size, page_count * page_size
FROM pragma_freelist_count, pragma_page_count, pragma_page_size;

-- Gives a row for each page that it takes off the end of the file.
-- name: store_shrink
PRAGMA incremental_vacuum;

-- Each of these gives the first fault that it finds. They also run on backups from older releases.
-- name: store_fault_in_pages
SELECT integrity_check FROM pragma_integrity_check(1) WHERE integrity_check <> 'ok';

-- name: store_fault_in_references
SELECT 'a row of ' || "table" || ' refers to none in ' || parent FROM pragma_foreign_key_check LIMIT 1;

-- name: store_fault_in_contents
SELECT 'the content ' || c.sha256 || ' does not match its hash'
FROM contents c LEFT JOIN content_bytes b ON b.content_id = c.id
WHERE b.data IS NULL OR sha256_hex(b.data) <> c.sha256 LIMIT 1;
