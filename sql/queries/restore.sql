-- name: restore_revoked_keys
SELECT id FROM revoked_keys;

-- name: restore_next_session
SELECT id, created_at FROM sessions WHERE id > ?1 ORDER BY id LIMIT 1;

-- name: restore_find_session
SELECT 1 FROM sessions WHERE id = ?1 AND created_at = ?2;

-- name: restore_next_token
SELECT id, created_at FROM keys WHERE id > ?1 AND +parent_id IS NOT NULL ORDER BY id LIMIT 1;

-- name: restore_find_token
SELECT 1 FROM keys WHERE id = ?1 AND created_at = ?2;

-- name: restore_next_link
SELECT id, created_at FROM links WHERE id > ?1 ORDER BY id LIMIT 1;

-- name: restore_find_link
SELECT 1 FROM links WHERE id = ?1 AND created_at = ?2;

-- name: restore_count_links
SELECT count(*) FROM links WHERE expires_at > ?1;

-- name: restore_budget_days
SELECT day, used, raised_to FROM budget_days;

-- name: restore_budget_day
INSERT INTO budget_days (day, used, raised_to) VALUES (?1, ?2, ?3)
ON CONFLICT (day) DO UPDATE SET used = max(budget_days.used, ?2), raised_to = ?3;

-- name: restore_next_audit_entry
SELECT id, json_array(at, action, key_id, key_role, key_name, user_name, client_address, request_id,
                      project, subject_id, details)
FROM audit WHERE id > ?1 ORDER BY id LIMIT 1;

-- name: restore_audit_entry
INSERT INTO audit (id, at, action, key_id, key_role, key_name, user_name, client_address,
                   request_id, project, subject_id, details)
VALUES (?1, ?2 ->> 0, ?2 ->> 1, ?2 ->> 2, ?2 ->> 3, ?2 ->> 4, ?2 ->> 5, ?2 ->> 6, ?2 ->> 7,
        ?2 ->> 8, ?2 ->> 9, ?2 ->> 10)
ON CONFLICT DO NOTHING;
