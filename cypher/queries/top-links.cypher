// The best links, inferred or not.
// study: the study's name
// run = null: a run's id, in place of the latest complete one
// limit = 100: the most rows to return
// No rows. The run kept no link.
{{links-run}}
CALL (run) {
  MATCH (a)-[l:INFERRED]->(b) WHERE l.run = run AND l.rank > 0
  RETURN a, l, b ORDER BY l.run, l.rank LIMIT $limit
  UNION ALL
  MATCH (a)-[l:CANDIDATE]->(b) WHERE l.run = run AND l.rank > 0
  RETURN a, l, b ORDER BY l.run, l.rank LIMIT $limit
}
RETURN {{own-id a}} AS source,
       {{own-id b}} AS target,
       l.probability AS probability, l.q_value AS q_value, l.affinity AS affinity, l.correlation AS correlation,
       toLower(type(l)) AS status, a.name AS source_name, b.name AS target_name,
       l.specific_correlation AS specific_correlation, l.signal AS signal,
       l.source_view AS source_view, l.target_view AS target_view, coalesce(l.same_feature, false) AS same_feature,
       l.own_probability AS own_probability, l.support AS support
ORDER BY l.rank LIMIT $limit
