MATCH (r:Run {id: $run})
UNWIND $rows AS row
MATCH (feature) WHERE id(feature) = row.node
CREATE (feature)-[found:ASSOCIATED]->(r)
SET found = row {.*, feature: null, name: null, node: null, study: r.study, run: $run, question: $question}
