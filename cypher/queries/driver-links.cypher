// The inferred links of the features that drive a prediction.
// study: the study's name
// target = null: the predicted column, in place of the latest run's
// run = null: a BayReL run's id, in place of the latest complete one
// drivers = 20: how many of the top features to follow
// limit = 100: the most rows to return
MATCH (:Study {name: $study})-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete'})
WHERE $run IS NULL OR r.id = $run
WITH r.id AS run ORDER BY r.created DESC LIMIT 1
MATCH (:Study {name: $study})-[:HAS_RUN]->(p:Run {model: 'deepimv', status: 'complete'})
WHERE $target IS NULL OR p.target = $target
WITH run, p ORDER BY p.created DESC LIMIT 1
MATCH (e)-[d:DRIVES]->(p) WHERE d.rank <= $drivers
MATCH (e)-[l:INFERRED]-(partner)
WHERE l.run + '' = run AND d.view = CASE WHEN startNode(l) = e THEN l.source_view ELSE l.target_view END
RETURN e.id AS driver, d.importance AS importance, d.slope AS slope, partner.id AS partner, partner.kind AS entity,
       l.probability AS probability, l.correlation AS correlation
ORDER BY d.rank, l.rank LIMIT $limit
