MATCH (a)-[r:TYPE {study: $study}]->(b)
WHERE NOT coalesce(r.source = $spared, false)
RETURN id(r) AS id, id(a) AS from, id(b) AS to, properties(r) AS properties
