MATCH (s:Study {name: $study}) WHERE s.hash IS NOT NULL
CALL () {
  MATCH ()-[r:REGULATES {study: $study, view: $view, source: $source}]->()
  DELETE r
}
RETURN s.name AS name
