CALL () {
  // These are found by way of the links, so they go first.
  MATCH (a)-[l:INFERRED]->(b) WHERE l.run = $run AND l.rank > 0
  MATCH (a)-[r:RETESTED {run: $run, rank: l.rank}]->(b) RETURN r
  UNION ALL
  MATCH ()-[r:INFERRED]->() WHERE r.run = $run AND r.rank > 0 RETURN r
  UNION ALL
  MATCH ()-[r:CANDIDATE]->() WHERE r.run = $run AND r.rank > 0 RETURN r
  UNION ALL
  MATCH ()-[r:JUDGED {run: $run}]->() RETURN r
  UNION ALL
  MATCH ()-[r:CHAIN]->(:Run {id: $run}) RETURN r
  UNION ALL
  MATCH ()-[r:IN_MODULE|FOLLOWS {run: $run}]->(m:Module {run: $run}) WHERE m.number > 0 RETURN r
  UNION ALL
  MATCH (m:Module {run: $run})-[r:LINKED {run: $run}]->() WHERE m.number > 0 RETURN r
  UNION ALL
  MATCH ()-[r:PREDICTED|DRIVES|ENRICHED|ASSOCIATED|MEDIATES {run: $run}]->(:Run {id: $run}) RETURN r
}
WITH r LIMIT 50000
DELETE r
RETURN count(*) AS deleted
