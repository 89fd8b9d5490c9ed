WITH false AS avoids_drugs, COLLECT {
  {{find e $from}} AND coalesce(e.local_study = $study, true) RETURN {node: e}
} AS sources, COLLECT {
  {{find e $to}} AND coalesce(e.local_study = $study, true)
  CALL (e) {
    MATCH (e)-[:MEASURED_IN]->(v:View) RETURN v ORDER BY coalesce(v.study = $study, false) DESC, v.study, v.position LIMIT 1
  }
  RETURN {node: e, pool: {study: v.study, view: v.name}}
} AS ends
{{path-graph}}
{{path-search}}
UNWIND paths AS path
// Two studies may hold the same edge.
WITH path.nodes AS nodes, [step IN path.steps | type(step)] AS types, max([path.weight, path.chance, path.steps]) AS best
WITH nodes, best[2] AS steps, best[0] AS weight, best[1] AS chance
ORDER BY weight DESC, [node IN nodes | node.id] LIMIT $limit
