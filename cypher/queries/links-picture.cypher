// A picture of the best links, beside those of them that are known.
// study: the study's name
// run = null: a run's id, in place of the latest complete one
// limit = 12: the most links to draw
// No rows. The run kept no link.
{{links-run}}
CALL (run) {
  MATCH (a)-[l:INFERRED]->(b) WHERE l.run = run AND l.rank > 0 AND l.rank <= $limit RETURN a, l, b
  UNION ALL
  MATCH (a)-[l:CANDIDATE]->(b) WHERE l.run = run AND l.rank > 0 AND l.rank <= $limit RETURN a, l, b
}
RETURN a AS source, l AS link, b AS target, COLLECT {
  MATCH (a)-[v:VALIDATED {study: $study}]->(b) WHERE {{in-views-of-link}}
    AND NOT EXISTS { (:Study {name: v.study, hidden_import: v.import_number}) }
  RETURN v
} AS known
ORDER BY l.rank
