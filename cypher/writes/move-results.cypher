// Takes the results of a view's runs from the node that a feature shared to the one that is its own.
UNWIND $rows AS row
MATCH (shared) WHERE id(shared) = row[0]
MATCH (own) WHERE id(own) = row[1]
CALL (shared, own) {
  MATCH (shared)-[r {study: $study}]->(other) WHERE r.run IS NOT NULL AND coalesce(r.source_view, r.view) = $view
  CREATE (own)-[moved:$(type(r))]->(other)
  SET moved = properties(r)
  DELETE r
}
CALL (shared, own) {
  MATCH (other)-[r {study: $study}]->(shared) WHERE r.run IS NOT NULL AND r.target_view = $view
  CREATE (other)-[moved:$(type(r))]->(own)
  SET moved = properties(r)
  DELETE r
}
