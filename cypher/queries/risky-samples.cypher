// Samples by predicted risk: the probability of the positive class, or the predicted value.
// study: the study's name
// target = null: the predicted column, in place of the latest run's
// run = null: a run's id, in place of the latest complete one
// limit = 100: the most rows to return
MATCH (:Study {name: $study})-[:HAS_RUN]->(r:Run {model: 'deepimv', status: 'complete'})
WHERE ($run IS NULL OR r.id = $run) AND ($target IS NULL OR r.target = $target)
WITH r ORDER BY r.created DESC LIMIT 1
MATCH (s:Sample)-[p:PREDICTED]->(r)
RETURN s.id AS sample, r.target AS target, p.prediction AS prediction, p.probability AS probability,
       p.uncertainty AS uncertainty, p.role AS role, p.views AS views
ORDER BY coalesce(probability, prediction) DESC, sample LIMIT $limit
