MATCH (a)-[r:VALIDATED {study: $study}]->(b) WHERE NOT coalesce(r.import_number = $hidden, false)
RETURN id(a) AS from, id(b) AS to, coalesce(r.source, 'cypher') AS source, [r.source_view, r.target_view] AS views,
       coalesce(r.evidence, '') AS evidence, coalesce(r.cited, '') AS cited
