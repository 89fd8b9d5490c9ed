MATCH (s:Study)-[:HAS_RUN]->(r:Run) WHERE r.import_hash IS NOT NULL
RETURN r.id AS id, s.name AS study, r.model AS model, r.status AS status, r.created AS created, r.folder AS folder,
       r.target AS target, coalesce(r.task = 'screen', false) AS is_screen, coalesce(r.import_hash <> s.hash, true) AS is_stale,
       coalesce(r.is_subgroup, false) AS is_subgroup, coalesce(r.links = 'direct', false) AS is_direct,
       coalesce(r.is_combined, false) AS is_combined, coalesce(r.drawn_on, []) AS drawn_on,
       COLLECT {
         UNWIND range(0, size(coalesce(r.drawn_on, [])) - 1) AS place
         MATCH (other:Study {name: r.drawn_on[place]}) WHERE other.hash <> r.drawn_on_hashes[place]
         RETURN other.name
       } AS changed_studies
ORDER BY created
