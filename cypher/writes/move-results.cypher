// Takes the results of a view's runs, and a network derived for it, from the node that a feature leaves to its new one.
UNWIND $rows AS row
MATCH (former) WHERE id(former) = row[0]
MATCH (own) WHERE id(own) = row[1]
CALL (former, own) {
  MATCH (former)-[r {study: $study}]->(other) WHERE (r.run IS NOT NULL OR r.source = $derived) AND coalesce(r.source_view, r.subject_view, r.view) = $view
  CREATE (own)-[moved:$(type(r))]->(other)
  SET moved = properties(r)
  DELETE r
}
CALL (former, own) {
  MATCH (other)-[r {study: $study}]->(former) WHERE r.run IS NOT NULL AND r.target_view = $view OR r.source = $derived AND r.view = $view
  CREATE (other)-[moved:$(type(r))]->(own)
  SET moved = properties(r)
  DELETE r
}
