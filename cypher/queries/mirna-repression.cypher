// miRNAs with an inferred link to a gene that falls as they rise.
// study: the study's name
// mirna = null: the id or name of one miRNA, or a list of ids
// run = null: a run's id, in place of the latest complete one
// limit = 100: the most rows to return
// No rows. No inferred link of such a miRNA and a gene is negative. `partners` shows candidates and positive links too.
{{links-run}}
// A miRNA represses neither a gene's copy number nor its methylation.
WITH run, COLLECT {
  MATCH (:Study {name: $study})-[:HAS_VIEW]->(view) WHERE NOT view.likely_assay IN ['expression', 'abundance'] RETURN view.name
} AS other_assays
CALL (run, other_assays) {
  MATCH (a)-[l:INFERRED]->(b) WHERE l.run = run AND l.rank > 0 AND l.correlation < 0
    AND (l.specific_correlation < 0 OR coalesce(l.links, 'associated') = 'associated')
    AND (a:MicroRNA AND b:Gene OR a:Gene AND b:MicroRNA)
    AND NOT l.source_view IN other_assays AND NOT l.target_view IN other_assays
    AND ($mirna IS NULL OR any(e IN [a, b] WHERE e:MicroRNA AND (e.id IN [] + $mirna OR e.name = $mirna)))
  RETURN a, l, b ORDER BY l.run, l.rank LIMIT $limit
}
RETURN CASE WHEN a:MicroRNA THEN a.id ELSE b.id END AS mirna, CASE WHEN a:MicroRNA THEN b.id ELSE a.id END AS gene,
       l.probability AS probability, l.q_value AS q_value, l.affinity AS affinity, l.correlation AS correlation,
       l.learned_from IS NULL AND EXISTS { (a)-[v:VALIDATED]-(b) WHERE
         (v.study <> $study OR {{in-views-of-link}})
         AND NOT EXISTS { (:Study {name: v.study, hidden_import: v.import_number}) }
       } AS validated,
       l.specific_correlation AS specific_correlation, l.signal AS signal,
       CASE WHEN a:MicroRNA THEN l.target_view ELSE l.source_view END AS gene_view
ORDER BY l.rank
