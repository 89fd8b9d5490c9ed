// The features with the most inferred links.
// study: the study's name
// run = null: a run's id, in place of the latest complete one
// limit = 25: the most rows to return
MATCH (:Study {name: $study})-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete'})
WHERE $run IS NULL OR r.id = $run
WITH r.id AS run ORDER BY r.created DESC LIMIT 1
MATCH (m:Module) WHERE m.run = run AND m.number > 0
MATCH (e)-[member:IN_MODULE]->(m)
WITH e, member, m ORDER BY member.links DESC, e.id LIMIT $limit
RETURN e.id AS feature, e.name AS name, e.kind AS entity, member.view AS view, member.links AS links, m.number AS module
