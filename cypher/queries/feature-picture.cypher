// A picture of one drug or other feature, with its mechanisms, its inferred partners (or else its candidates) and up to three regulators of each.
// study: the study's name
// feature: its id or name, or a list of ids
// run = null: a run's id, in place of the latest complete one
// limit = 5: the most partners to draw
// No rows. The feature has no inferred or candidate link.
MATCH (:Study {name: $study})-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete'})
WHERE $run IS NULL OR r.id = $run
WITH r.id AS run ORDER BY r.created DESC LIMIT 1
MATCH (a:Entity) WHERE a.id IN [] + $feature OR a.name = $feature
MATCH (a)-[l:INFERRED|CANDIDATE]-(b) WHERE l.run = run
  AND (l:INFERRED OR NOT EXISTS { (a)-[better:INFERRED]-() WHERE better.run + '' = run })
WITH a, l, b ORDER BY l.rank LIMIT $limit
RETURN a AS feature, l AS link, b AS partner, COLLECT {
  MATCH (a)-[v:VALIDATED {study: $study}]-(b) WHERE NOT EXISTS { (:Study {name: v.study, hidden_import: v.import_number}) }
  RETURN v
} AS known, COLLECT {
  MATCH path = (a)-[has:HAS_MECHANISM {study: $study}]->(m)
  WHERE NOT EXISTS { (:Study {name: has.study, hidden_import: has.import_number}) }
  RETURN path ORDER BY m.name LIMIT 3
} AS mechanisms, COLLECT {
  MATCH path = (regulator)-[prior:REGULATES {study: $study}]->(b)
  WHERE NOT EXISTS { (:Study {name: prior.study, hidden_import: prior.import_number}) }
  RETURN path ORDER BY prior.weight DESC, regulator.id LIMIT 3
} AS regulators
ORDER BY l.rank
