MATCH (r:Run {id: $run})
UNWIND $rows AS row
CALL (r, row) {
  MATCH (subject:Module {run: $run, number: row.module}) RETURN subject
  UNION
  MATCH (subject) WHERE id(subject) = row.node RETURN subject
}
CREATE (subject)-[found:ENRICHED]->(r)
SET found = row {.*, feature: null, node: null, module: null, study: r.study, run: $run, question: $question}
