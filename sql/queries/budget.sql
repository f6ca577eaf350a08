-- name: budget_of_day
SELECT used, raised_to FROM budget_days WHERE day = ?1;

-- name: budget_reserved
SELECT sum(reserved_input + reserved_output) FROM runs WHERE status = 'running' AND reserved_day = ?1;

-- name: budget_of_group
SELECT sum(CASE WHEN id < ?3 AND (input_tokens > 0 OR in_flight IS NOT NULL) THEN 1 ELSE 0 END),
       sum(input_tokens + output_tokens)
FROM runs WHERE group_id = ?1 AND created_at >= ?2;

-- name: budget_raise
INSERT INTO budget_days (day, raised_to) VALUES (?1, ?2)
ON CONFLICT (day) DO UPDATE SET raised_to = ?2;

-- name: budget_reserve
UPDATE runs SET in_flight = ?2, reserved_day = ?3, reserved_input = ?4, reserved_output = ?5
WHERE id = ?1;

-- name: budget_reservation
SELECT reserved_day, reserved_input FROM runs WHERE id = ?1;

-- name: budget_charge_day
INSERT INTO budget_days (day, used) VALUES (?1, ?2)
ON CONFLICT (day) DO UPDATE SET used = budget_days.used + ?2;

-- name: budget_charge_run
UPDATE runs SET input_tokens = input_tokens + ?2, output_tokens = output_tokens + ?3,
                in_flight = NULL, reserved_day = NULL, reserved_input = 0, reserved_output = 0
WHERE id = ?1;

-- name: budget_delete_old
DELETE FROM budget_days WHERE day < ?1;
