// The partners of one drug, gene, miRNA or other feature, best first. A module that it follows as a whole is one too.
// study: the study's name
// feature: its id or name, or a list of ids
// view = null: the view of the feature, where several have it
// run = null: a run's id, in place of the latest complete one
// limit = 100: the most rows to return
// No rows. The feature has no inferred or candidate link. `omilink export pairs RUN --all --feature ID` ranks all of its pairs.
{{links-run}}
MATCH (a:Entity) WHERE a.id IN [] + $feature OR a.name = $feature
MATCH (a)-[l:INFERRED|CANDIDATE|FOLLOWS]-(b) WHERE l.run = run
UNWIND CASE WHEN b:Module THEN [{own: a, view: l.view, other_view: b.view}]
       ELSE [{own: startNode(l), view: l.source_view, other_view: l.target_view},
             {own: endNode(l), view: l.target_view, other_view: l.source_view}] END AS side
WITH a, l, b, side WHERE side.own = a AND ($view IS NULL OR side.view = $view)
WITH a, l, b, side ORDER BY l.probability DESC, l.rank, b.number LIMIT $limit
RETURN coalesce(b.id, 'module ' + toString(b.number)) AS partner,
       coalesce(b.name, 'module ' + toString(b.number) + ' (' + toString(b.size) + ' ' + b.view + ')') AS name,
       coalesce(b.kind, 'Module') AS entity,
       l.probability AS probability, l.q_value AS q_value, l.affinity AS affinity, l.correlation AS correlation,
       toLower(type(l)) AS status,
       COLLECT {
         MATCH (a)-[v:VALIDATED]-(b) WHERE (v.study <> $study
           OR {{in-views-of-link}})
           AND NOT EXISTS { (:Study {name: v.study, hidden_import: v.import_number}) }
         RETURN DISTINCT v.source
       } AS known,
       coalesce(l.learned_from, false) AS learned_from,
       l.specific_correlation AS specific_correlation, l.signal AS signal,
       a.id AS feature, side.view AS view, side.other_view AS partner_view,
       l.own_probability AS own_probability, l.support AS support
ORDER BY l.probability DESC, l.rank, b.number
