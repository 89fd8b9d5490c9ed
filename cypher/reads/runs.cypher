MATCH (s:Study)-[:HAS_RUN]->(r:Run) WHERE r.import_hash IS NOT NULL
RETURN r.id AS id, s.name AS study, r.model AS model, r.status AS status, r.created AS created, r.folder AS folder,
       r.target AS target, coalesce(r.task = 'screen', false) AS is_screen, coalesce(r.import_hash <> s.hash, true) AS is_stale,
       coalesce(r.is_subgroup, false) AS is_subgroup
ORDER BY created
