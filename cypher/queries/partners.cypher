// The partners of one drug, gene, miRNA or other feature, best first.
// study: the study's name
// feature: its id or name
// run = null: a run's id, in place of the latest complete one
// limit = 100: the most rows to return
MATCH (:Study {name: $study})-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete'})
WHERE $run IS NULL OR r.id = $run
WITH r.id AS run ORDER BY r.created DESC LIMIT 1
MATCH (a:Entity) WHERE a.id = $feature OR a.name = $feature
MATCH (a)-[l:INFERRED|CANDIDATE]-(b) WHERE l.run = run
WITH a, l, b ORDER BY l.rank LIMIT $limit
RETURN b.id AS partner, b.name AS name, b.kind AS entity,
       l.probability AS probability, l.q_value AS q_value, l.affinity AS affinity, l.correlation AS correlation,
       toLower(type(l)) AS status, COLLECT { MATCH (a)-[v:VALIDATED]-(b) RETURN DISTINCT v.source } AS known,
       coalesce(l.learned_from, false) AS learned_from,
       l.specific_correlation AS specific_correlation, l.signal AS signal
ORDER BY l.rank
