// Groups of features that the inferred links join closely, with their best-linked members.
// study: the study's name
// run = null: a run's id, in place of the latest complete one
// limit = 25: the most rows to return
MATCH (:Study {name: $study})-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete'})
WHERE $run IS NULL OR r.id = $run
WITH r.id AS run ORDER BY r.created DESC LIMIT 1
MATCH (m:Module) WHERE m.run = run AND m.number > 0 AND m.number <= $limit
RETURN m.number AS module, m.size AS size,
       COLLECT { MATCH (e)-[member:IN_MODULE]->(m) RETURN e.name ORDER BY member.links DESC, e.id LIMIT 10 } AS members
ORDER BY module
