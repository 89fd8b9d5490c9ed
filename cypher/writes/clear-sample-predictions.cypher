// Removes the properties that runs have set on samples, and says which runs are now the latest.
MATCH (s:Study {name: $study})
WITH s, COLLECT {
  MATCH (s)-[:HAS_RUN]->(r:Run {model: 'deepimv', status: 'complete'}) WHERE r.task <> 'screen'
  WITH r ORDER BY {{latest-first}}
  WITH r.target AS target, head(collect(r.id)) AS run
  RETURN [target, run] ORDER BY target
} AS latest
WHERE size(latest) > 0 OR s.predicted IS NOT NULL
CALL (s) {
  MATCH (sample:Sample {study: $study}) WHERE sample.id IS NOT NULL
  FOREACH (key IN [key IN coalesce(s.predicted, []) WHERE NOT key IN s.columns] | REMOVE sample[key])
}
RETURN latest, s.columns + COLLECT { MATCH (s)-[:HAS_SAMPLE]->(sample) UNWIND keys(sample) AS key RETURN DISTINCT key } AS taken
