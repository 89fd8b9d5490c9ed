{{links-run}}
{{find drug $drug}}
{{path-graph}}
CALL (drug, run, runs, hidden) {
  // A drug that shares both the marker and the target would make every marker look close.
  WITH true AS avoids_drugs, COLLECT {
    MATCH (drug)-[v:VALIDATED]-(target) WHERE NOT target:Drug AND NOT coalesce([v.study, v.import_number] IN hidden, false)
    RETURN DISTINCT {node: target, study: v.study, view: CASE startNode(v) WHEN drug THEN v.target_view ELSE v.source_view END}
  } AS sources, COLLECT {
    MATCH (drug)-[l:INFERRED|FOLLOWS]-(marker) WHERE l.run = run AND NOT marker:Drug
    WITH l, marker, CASE WHEN marker:Module THEN null WHEN startNode(l) = drug THEN l.target_view ELSE l.source_view END AS view
    RETURN {node: marker, link: l, study: $study, view: view, pool: {study: $study, view: coalesce(view, marker.view), run: marker.run}}
    ORDER BY l.probability DESC, l.rank, marker.number LIMIT 10
  } AS ends
  {{path-search}}
  // The best path, and those to two further targets if they are closer than chance.
  WITH end, origins, reduce(kept = [], path IN paths | CASE
         WHEN size(kept) < 3 AND (kept = [] OR path.chance <= 0.05) AND none(better IN kept WHERE better.nodes[0] = path.nodes[0])
         THEN kept + path ELSE kept END) AS kept
  UNWIND CASE kept WHEN [] THEN [null] ELSE kept END AS path
  RETURN end, path, origins <> [] AS has_targets
}
WITH drug, end, has_targets, path.weight AS weight, path.chance AS chance,
     [drug] + coalesce(reverse(path.nodes), [end.node]) AS nodes, [end.link] + coalesce(reverse(path.steps), []) AS steps
ORDER BY chance, weight DESC, end.link.probability DESC, end.link.rank LIMIT $limit
