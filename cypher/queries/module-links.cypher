// Modules of two views whose profiles go together, strongest first.
// study: the study's name
// run = null: a run's id, in place of the latest complete one
// limit = 25: the most rows to return
// No rows. No two modules of the run are linked.
{{links-run}}
MATCH (a:Module)-[l:LINKED]->(b) WHERE a.run = run AND a.number > 0
WITH a, l, b ORDER BY l.rank LIMIT $limit
RETURN a.number AS source_module, b.number AS target_module, l.probability AS probability, l.correlation AS correlation,
       COLLECT { MATCH (e)-[m:IN_MODULE]->(a) WHERE m.loading > 0 RETURN e.name ORDER BY m.loading DESC, e.id LIMIT 5 } AS source_members,
       COLLECT { MATCH (e)-[m:IN_MODULE]->(b) WHERE m.loading > 0 RETURN e.name ORDER BY m.loading DESC, e.id LIMIT 5 } AS target_members,
       a.tracks AS source_tracks, b.tracks AS target_tracks, a.view AS source_view, b.view AS target_view
ORDER BY l.rank
