MATCH (s:Study {name: $study})
OPTIONAL MATCH (s)-[:HAS_VIEW]->(v)
WITH s, max(size(v.samples)) AS width
RETURN s.hash AS hash, coalesce(s.columns, []) AS columns, [(s)-[:HAS_SAMPLE {study: $study}]->(sample) | id(sample)] AS samples,
       coalesce(width, 0) AS width, coalesce(s.import_bytes, 0) AS bytes, coalesce(s.import_number, 0) AS version
