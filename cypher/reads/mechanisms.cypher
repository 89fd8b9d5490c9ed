MATCH (:View {study: $study})<-[:MEASURED_IN]-()-[:HAS_MECHANISM {study: $study}]->(m:Mechanism)
RETURN DISTINCT m.name AS name ORDER BY name
