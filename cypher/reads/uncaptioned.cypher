// Nodes that an earlier version made have no caption.
MATCH (:View {study: $study})<-[:MEASURED_IN]-(e:Entity) WHERE e.caption IS NULL
RETURN e.id LIMIT 1
