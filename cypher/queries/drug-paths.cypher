// Paths from a drug through an inferred gene to that gene's regulators, or to a validated target of the drug beside it.
// study: the study's name
// drug: its id or name, or a list of ids
// run = null: a run's id, in place of the latest complete one
// limit = 100: the most rows to return
// No rows. The drug has no inferred gene, or none that has a regulator or a validated target beside it in the study's priors.
{{links-run}}
MATCH (d:Entity) WHERE d.id IN [] + $drug OR d.name = $drug
MATCH (d)-[l:INFERRED]-(gene:Gene) WHERE l.run = run
WITH d, l, gene, CASE WHEN startNode(l) = d THEN [l.source_view, l.target_view] ELSE [l.target_view, l.source_view] END AS views
WITH d, l, gene, views[0] AS drug_view, views[1] AS gene_view
// One gene in two views is one node: the path stays in the view that the link reached.
MATCH (gene)-[prior:REGULATES|SIMILAR_TO {study: $study}]-(other)
WHERE coalesce(prior.view, gene_view) = gene_view AND NOT EXISTS { (:Study {name: prior.study, hidden_import: prior.import_number}) }
WITH d, l, gene, gene_view, other, CASE
       WHEN prior:SIMILAR_TO THEN 'similar to' WHEN startNode(prior) = gene THEN 'regulates' ELSE 'regulated by' END AS relation,
     EXISTS {
       (d)-[v:VALIDATED {study: $study}]-(other)
       WHERE coalesce(CASE WHEN startNode(v) = d THEN v.source_view ELSE v.target_view END, drug_view) = drug_view
         AND coalesce(CASE WHEN startNode(v) = d THEN v.target_view ELSE v.source_view END, gene_view) = gene_view
         AND NOT EXISTS { (:Study {name: v.study, hidden_import: v.import_number}) }
     } AS validated_target
WHERE validated_target OR relation = 'regulated by'
WITH DISTINCT d, l, gene, gene_view, relation, other, validated_target
RETURN d.id AS drug, gene.id AS gene, l.probability AS probability, l.correlation AS correlation,
       relation, other.id AS other, validated_target, gene_view
ORDER BY validated_target DESC, l.rank, other LIMIT $limit
