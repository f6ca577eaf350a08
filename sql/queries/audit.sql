-- name: audit_insert
INSERT INTO audit (id, at, action, key_id, key_role, key_name, user_name, client_address,
                   request_id, project, subject_id, details)
VALUES (max(?1, (SELECT coalesce(max(id), 0) + 1 FROM audit)), ?2, ?3, nullif(?4, 0),
        (SELECT role FROM keys WHERE id = ?4), (SELECT name FROM keys WHERE id = ?4), ?5, ?6, ?7,
        ?8, nullif(?9, 0), ?10);

-- name: audit_list
SELECT id, at, action, key_id, key_role, key_name, user_name, client_address, request_id, project,
       subject_id, details
FROM audit
WHERE id < ?1 AND (?3 IS NULL OR instr(action || '.', ?3 || '.') = 1)
  AND (?4 = 0 OR ?4 IN (key_id, subject_id)) AND (?5 IS NULL OR project = ?5)
  AND +at >= ?6 AND +at < ?7
ORDER BY id DESC LIMIT ?2;

-- name: audit_delete_old
DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE at < ?1 LIMIT 500);

-- name: audit_delete_surplus
DELETE FROM audit
WHERE id IN (SELECT id FROM audit WHERE action = ?1 ORDER BY id DESC LIMIT 500 OFFSET ?2);
