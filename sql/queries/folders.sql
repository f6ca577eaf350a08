-- A place is 0 and a subfolder's name, or 1 and a file's, so that folders sort first.
-- name: folder_list
SELECT place, count(*), sum(size), max(created_at), max(version)
FROM (SELECT CASE instr(name, '/') WHEN 0 THEN '1' || name
                                   ELSE '0' || substr(name, 1, instr(name, '/') - 1) END AS place,
             size, created_at, version
      FROM (SELECT substr(v.path, length(?2) + 1) AS name, c.size, v.created_at, v.version
            FROM versions v JOIN contents c ON c.id = v.content_id
            WHERE v.project_id = ?1 AND v.path > ?2 AND v.path < ?3 AND v.until_change IS NULL))
WHERE place > ?4 GROUP BY place ORDER BY place LIMIT ?5;

-- name: folder_search
SELECT '1' || substr(v.path, length(?2) + 1) AS place, 1, c.size, v.created_at, v.version
FROM versions v JOIN contents c ON c.id = v.content_id
WHERE v.project_id = ?1 AND v.path > ?2 || substr(?4, 2) AND v.path < ?3 AND v.until_change IS NULL
  AND instr(lower(substr(v.path, length(?2) + 1)), lower(?6)) > 0
ORDER BY v.path LIMIT ?5;
