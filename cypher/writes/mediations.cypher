MATCH (r:Run {id: $run})
UNWIND $rows AS row
MATCH (a)-[l:INFERRED {run: $run, rank: row.rank}]->(b)
WITH r, row, CASE row.mediator_view WHEN l.source_view THEN a ELSE b END AS mediator
CREATE (mediator)-[found:MEDIATES]->(r)
SET found = row {.*, mediator: null, mediator_name: null, mediator_view: null, view: row.mediator_view,
                 study: r.study, run: $run, question: $question}
