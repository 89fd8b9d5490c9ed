MATCH (:View {study: $study})<-[:MEASURED_IN]-()-[r:HAS_MECHANISM {study: $study}]->(m:Mechanism)
WHERE NOT EXISTS { (:Study {name: r.study, hidden_import: r.import_number}) }
RETURN DISTINCT m.name AS name ORDER BY name
