// The features that drive a prediction most.
// study: the study's name
// target = null: the predicted column, in place of the latest run's
// run = null: a run's id, in place of the latest complete one
// limit = 25: the most rows to return
MATCH (:Study {name: $study})-[:HAS_RUN]->(r:Run {model: 'deepimv', status: 'complete'})
WHERE ($run IS NULL OR r.id = $run) AND ($target IS NULL OR r.target = $target)
WITH r ORDER BY r.created DESC LIMIT 1
MATCH (e)-[d:DRIVES]->(r)
RETURN e.id AS feature, e.name AS name, d.view AS view, r.target AS target, d.importance AS importance, d.slope AS slope
ORDER BY d.rank LIMIT $limit
