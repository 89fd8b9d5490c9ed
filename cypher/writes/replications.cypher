UNWIND $rows AS row
MATCH (a)-[l:INFERRED {run: $run, rank: row.rank}]->(b)
CREATE (a)-[test:RETESTED]->(b)
SET test = row {.*, source: null, target: null, source_name: null, target_name: null,
                study: l.study, run: $run, question: $question}
