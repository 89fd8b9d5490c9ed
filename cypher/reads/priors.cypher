CALL () {
  MATCH (a)-[r:REGULATES {study: $study}]->(b) RETURN 'regulation' AS kind, a, r, b, null AS class
  UNION ALL
  MATCH (a)-[r:SIMILAR_TO {study: $study}]->(b) RETURN 'similarity' AS kind, a, r, b, null AS class
  UNION ALL
  MATCH (a)-[r:HAS_MECHANISM {study: $study}]->(b:Mechanism) RETURN 'mechanism' AS kind, a, r, b, b.name AS class
}
WITH * WHERE NOT coalesce(r.import_number = $hidden, false)
RETURN kind, id(a) AS from, id(b) AS to, class, r.view AS view,
       coalesce(r.source, 'cypher') AS source, toFloat(coalesce(r.weight, 1)) AS weight, sign(coalesce(r.sign, 0)) AS sign,
       coalesce(r.derived, false) AS derived
