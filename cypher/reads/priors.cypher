MATCH (a:Entity)-[r:REGULATES|SIMILAR_TO|HAS_MECHANISM {study: $study}]->(b)
RETURN CASE type(r) WHEN 'REGULATES' THEN 'regulation' WHEN 'SIMILAR_TO' THEN 'similarity' ELSE 'mechanism' END AS kind,
       id(a) AS from, id(b) AS to, CASE WHEN b:Mechanism THEN b.name END AS class, r.view AS view,
       coalesce(r.source, 'cypher') AS source, toFloat(coalesce(r.weight, 1)) AS weight, sign(coalesce(r.sign, 0)) AS sign,
       coalesce(r.derived, false) AS derived
