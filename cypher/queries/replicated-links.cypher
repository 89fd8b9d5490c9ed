// Links that are inferred in two studies.
// study: the study's name
// other: the second study, whose latest complete run counts
// run = null: a run's id, in place of the latest complete one
// limit = 100: the most rows to return
MATCH (:Study {name: $study})-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete'})
WHERE $run IS NULL OR r.id = $run
WITH r.id AS run ORDER BY r.created DESC LIMIT 1
MATCH (:Study {name: $other})-[:HAS_RUN]->(o:Run {model: 'bayrel', status: 'complete'})
WITH run, o.id AS second ORDER BY o.created DESC LIMIT 1
CALL (run, second) {
  MATCH (a)-[l:INFERRED]->(b) WHERE l.run = run AND l.rank > 0
    AND EXISTS { (a)-[again:INFERRED]-(b) WHERE again.run + '' = second }
  RETURN a, l, b ORDER BY l.run, l.rank LIMIT $limit
}
WITH a, l, b, head([(a)-[again:INFERRED]-(b) WHERE again.run + '' = second | again]) AS again
RETURN a.id AS source, b.id AS target, l.probability AS probability, again.probability AS other_probability,
       l.correlation AS correlation, again.correlation AS other_correlation, l.correlation * again.correlation > 0 AS same_sign
ORDER BY l.rank
