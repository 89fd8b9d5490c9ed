MATCH (:Study {name: $study})-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete'})
WHERE $run IS NULL OR r.id = $run
WITH r.id AS run ORDER BY {{latest-first}} LIMIT 1
