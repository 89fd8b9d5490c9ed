// The partners of one drug, gene, miRNA or other feature, best first.
// study: the study's name
// feature: its id or name, or a list of ids
// view = null: the view of the feature, where several have it
// run = null: a run's id, in place of the latest complete one
// limit = 100: the most rows to return
// No rows. The feature has no inferred or candidate link. `omilink export pairs RUN --all --feature ID` ranks all of its pairs.
{{links-run}}
MATCH (a:Entity) WHERE a.id IN [] + $feature OR a.name = $feature
MATCH (a)-[l:INFERRED|CANDIDATE]-(b) WHERE l.run = run
UNWIND [{own: startNode(l), view: l.source_view, other_view: l.target_view},
        {own: endNode(l), view: l.target_view, other_view: l.source_view}] AS side
WITH a, l, b, side WHERE side.own = a AND ($view IS NULL OR side.view = $view)
WITH a, l, b, side ORDER BY l.rank LIMIT $limit
RETURN b.id AS partner, b.name AS name, b.kind AS entity,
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
       a.id AS feature, side.view AS view, side.other_view AS partner_view
ORDER BY l.rank
