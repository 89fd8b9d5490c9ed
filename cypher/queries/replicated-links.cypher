// Links that are inferred in two studies with the same sign. `omilink replicate` is the fairer test.
// study: the study's name
// other: the second study, whose latest complete run counts
// signs = "same": one of same, opposite
// run = null: a run's id, in place of the latest complete one
// limit = 100: the most rows to return
// No rows. No link is inferred in both runs with such signs. `omilink replicate` tests each link, and can map ids.
{{links-run}}
MATCH (:Study {name: $other})-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete'})
WITH run, r.id AS second ORDER BY {{latest-first}} LIMIT 1
MATCH (a)-[l:INFERRED]->(b) WHERE l.run = run AND l.rank > 0
MATCH (a)-[again:INFERRED]-(b) WHERE again.run + '' = second
// Where the other study has a view of the same name, only that one stands for it.
WITH a, l, b, again, COLLECT { MATCH (:Study {name: $other})-[:HAS_VIEW]->(v) RETURN v.name } AS other_views
WHERE all(view IN [l.source_view, l.target_view] WHERE view IN [again.source_view, again.target_view] OR NOT view IN other_views)
  AND NOT (l.source_view = CASE WHEN startNode(again) = a THEN again.target_view ELSE again.source_view END AND a <> b)
// Whatever the views are called, a gene's copy number does not stand for its mRNA.
WITH a, l, b, again, [side IN [{start: startNode(again), views: [again.source_view, again.target_view]},
                               {start: endNode(again), views: [again.target_view, again.source_view]}] WHERE side.start = a] AS sides
WHERE any(side IN sides WHERE NOT EXISTS {
  UNWIND [0, 1] AS place
  MATCH (own:View {study: $study, name: [l.source_view, l.target_view][place]}), (theirs:View {study: $other, name: side.views[place]})
  WHERE own.likely_assay <> theirs.likely_assay
  RETURN place
})
WITH a, l, b, again, [link IN [l, again] | CASE link.links WHEN 'direct' THEN link.specific_correlation ELSE link.correlation END] AS effects
WITH a, l, b, again, effects[0] * effects[1] > 0 AS same_sign WHERE same_sign = ($signs = 'same')
RETURN a.id AS source, b.id AS target, l.probability AS probability, again.probability AS other_probability,
       l.correlation AS correlation, again.correlation AS other_correlation, same_sign,
       l.source_view AS source_view, l.target_view AS target_view
ORDER BY l.rank LIMIT $limit
