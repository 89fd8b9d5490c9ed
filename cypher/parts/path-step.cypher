WITH trail, place, trail.node AS here
  MATCH (here)-[step:REGULATES|SIMILAR_TO|HAS_MECHANISM|VALIDATED|INFERRED|IN_MODULE|FOLLOWS|LINKED]-(there)
  WHERE there <> here
  WITH trail, place, step, there, properties(step) AS edge, startNode(step) = here AS forwards
  WHERE (edge.run IS NULL OR edge.run IN runs) AND (hidden = [] OR NOT coalesce([edge.study, edge.import_number] IN hidden, false))
    // One gene in two views is one node: within a study, a path leaves by the view in which it arrived.
    AND coalesce(edge.study <> trail.study OR coalesce(edge.view, CASE WHEN forwards THEN edge.source_view ELSE edge.target_view END) = trail.view, true)
  WITH trail, place, step, there, edge.study AS study,
       CASE WHEN there:Entity THEN coalesce(edge.view, CASE WHEN forwards THEN edge.target_view ELSE edge.source_view END) END AS view,
       CASE WHEN edge.weight > 1 THEN 1 WHEN step:LINKED THEN abs(edge.correlation)
            ELSE abs(coalesce(edge.weight, edge.loading, edge.probability, 1)) END AS confidence
