WITH *, COLLECT {
  MATCH (s:Study) WHERE s.name > ''
  CALL (s) {
    MATCH (s)-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete'})
    WHERE $run IS NULL OR r.id = $run OR s.name <> coalesce($study, '')
    RETURN r.id AS latest ORDER BY coalesce(r.id = $run, false) DESC, {{latest-first}} LIMIT 1
  }
  RETURN latest
} AS runs, COLLECT {
  MATCH (s:Study) WHERE s.name > '' AND s.hidden_import IS NOT NULL RETURN [s.name, s.hidden_import]
} AS hidden
