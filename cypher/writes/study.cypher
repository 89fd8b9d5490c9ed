MERGE (s:Study {name: $study})
WITH s, s.hash AS hash, coalesce(s.columns, []) AS columns
SET s.hash = $hash, s.columns = $columns, s.inputs = $inputs, s.plan = $plan, s.removed = null
RETURN id(s) AS node, hash, columns, [(s)-[:HAS_SAMPLE {study: $study}]->(sample) | id(sample)] AS samples
