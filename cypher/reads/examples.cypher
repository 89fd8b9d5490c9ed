MATCH (s:Study {name: $study})
WITH s, COLLECT {
  MATCH (s)-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete'})
  WITH r ORDER BY r.created DESC LIMIT 1
  MATCH (a)-[l:INFERRED|CANDIDATE]->() WHERE l.run = r.id AND l.rank > 0 AND l.rank <= 500
  RETURN a ORDER BY l.rank
} AS best
RETURN s.name AS study, best[0].id AS feature,
       ([e IN best WHERE EXISTS { (e)-[:HAS_MECHANISM {study: $study}]->() }] + [e IN best WHERE e:Drug])[0].id AS drug,
       COLLECT { UNWIND best AS e MATCH (e)-[:HAS_MECHANISM {study: $study}]->(m) RETURN m.name LIMIT 1 }[0] AS mechanism,
       COLLECT { MATCH (o:Study)-[:HAS_RUN]->(:Run {model: 'bayrel'}) WHERE o <> s RETURN o.name LIMIT 1 }[0] AS other
