// A feature's partners that no database has yet, by affinity. Best after --learn-from.
// study: the study's name
// feature: its id or name
// run = null: a run's id, in place of the latest complete one
// limit = 20: the most rows to return
MATCH (:Study {name: $study})-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete'})
WHERE $run IS NULL OR r.id = $run
WITH r.id AS run ORDER BY r.created DESC LIMIT 1
MATCH (a:Entity) WHERE a.id = $feature OR a.name = $feature
MATCH (a)-[l:INFERRED|CANDIDATE]-(b) WHERE l.run = run
  AND l.learned_from IS NULL AND NOT EXISTS { (a)-[:VALIDATED {study: $study}]-(b) }
RETURN b.id AS partner, b.name AS name, b.kind AS entity,
       l.probability AS probability, l.q_value AS q_value, l.affinity AS affinity, l.correlation AS correlation,
       toLower(type(l)) AS status
ORDER BY affinity DESC LIMIT $limit
