// Paths from a drug through an inferred gene to that gene's regulators, or to a validated target of the drug beside it.
// study: the study's name
// drug: its id or name, or a list of ids
// run = null: a run's id, in place of the latest complete one
// limit = 100: the most rows to return
// No rows. The drug has no inferred gene, or none that has a regulator or a validated target beside it in the study's priors.
MATCH (:Study {name: $study})-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete'})
WHERE $run IS NULL OR r.id = $run
WITH r.id AS run ORDER BY r.created DESC LIMIT 1
MATCH (d:Entity) WHERE d.id IN [] + $drug OR d.name = $drug
MATCH (d)-[l:INFERRED]-(gene:Gene) WHERE l.run = run
MATCH (gene)-[prior:REGULATES|SIMILAR_TO {study: $study}]-(other)
WHERE NOT EXISTS { (:Study {name: prior.study, hidden_import: prior.import_number}) }
WITH d, l, gene, other, CASE
       WHEN prior:SIMILAR_TO THEN 'similar to' WHEN startNode(prior) = gene THEN 'regulates' ELSE 'regulated by' END AS relation,
     EXISTS {
       (d)-[v:VALIDATED {study: $study}]-(other) WHERE NOT EXISTS { (:Study {name: v.study, hidden_import: v.import_number}) }
     } AS validated_target
WHERE validated_target OR relation = 'regulated by'
WITH DISTINCT d, l, gene, relation, other, validated_target
RETURN d.id AS drug, gene.id AS gene, l.probability AS probability, l.correlation AS correlation,
       relation, other.id AS other, validated_target,
       CASE WHEN startNode(l) = gene THEN l.source_view ELSE l.target_view END AS gene_view
ORDER BY validated_target DESC, l.rank, other LIMIT $limit
