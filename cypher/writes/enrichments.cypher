MATCH (r:Run {id: $run})
UNWIND $rows AS row
CALL (r, row) {
  MATCH (subject:Module {run: $run, number: row.module}) RETURN subject
  UNION
  MATCH (subject:Entity {id: row.feature})-[:MEASURED_IN]->(:View {study: r.study, name: row.subject_view}) RETURN subject
}
CREATE (subject)-[found:ENRICHED]->(r)
SET found = row {.*, feature: null, module: null, study: r.study, run: $run, question: $question}
