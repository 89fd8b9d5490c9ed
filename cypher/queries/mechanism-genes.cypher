// Genes that are linked to several drugs of one mechanism.
// study: the study's name
// mechanism: its name
// run = null: a run's id, in place of the latest complete one
// limit = 100: the most rows to return
// No rows. No gene has inferred links to two drugs of this mechanism. `partners` shows each drug's own, with its candidates.
MATCH (:Study {name: $study})-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete'})
WHERE $run IS NULL OR r.id = $run
WITH r.id AS run ORDER BY r.created DESC LIMIT 1
MATCH (:Mechanism {name: $mechanism, kind: 'Mechanism'})<-[has:HAS_MECHANISM {study: $study}]-(drug)
WHERE NOT EXISTS { (:Study {name: has.study, hidden_import: has.import_number}) }
WITH DISTINCT run, drug
MATCH (drug)-[l:INFERRED]-(gene:Gene) WHERE l.run = run
WITH gene, CASE WHEN startNode(l) = gene THEN l.source_view ELSE l.target_view END AS view, drug, l ORDER BY drug.id
WITH gene, view, collect(DISTINCT drug.name) AS drugs, avg(l.correlation) AS mean_correlation WHERE size(drugs) > 1
RETURN gene.id AS gene, size(drugs) AS drug_count, drugs, mean_correlation, view
ORDER BY drug_count DESC, abs(mean_correlation) DESC, gene, view LIMIT $limit
