// Returns a row only if the run is complete.
MATCH (r:Run {id: $run, status: 'complete'})
CALL (r) {
  MATCH ()-[old:ENRICHED|ASSOCIATED|MEDIATES {run: $run, question: $question}]->(r)
  DELETE old
}
CALL () {
  MATCH (a)-[l:INFERRED]->(b) WHERE l.run = $run AND l.rank > 0
  MATCH (a)-[old:RETESTED {run: $run, rank: l.rank, question: $question}]->(b)
  DELETE old
}
RETURN r.id AS id
