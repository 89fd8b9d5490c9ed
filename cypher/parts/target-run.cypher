MATCH (:Study {name: $study})-[:HAS_RUN]->(r:Run {model: 'deepimv', status: 'complete'})
WHERE ($run IS NULL OR r.id = $run) AND ($target IS NULL OR r.target = $target) AND r.task <> 'screen'
WITH r ORDER BY {{latest-first}} LIMIT 1
