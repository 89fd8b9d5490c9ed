MATCH (e)-[:MEASURED_IN]->(:View {study: $study}) WHERE e.synonyms IS NOT NULL
RETURN collect(DISTINCT id(e)) AS nodes
