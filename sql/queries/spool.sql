-- name: spool_secret
SELECT secret FROM spool_secret;

-- name: grant_link_expiry
SELECT expires_at FROM links WHERE id = ?1 AND project_id = ?2 AND deadline = ?3;
