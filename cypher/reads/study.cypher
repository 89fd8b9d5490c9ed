MATCH (s:Study {name: $study}) WHERE s.hash IS NOT NULL
RETURN s.hash AS hash, s.inputs AS inputs, s.plan AS plan, coalesce(s.predicted, []) AS predicted, s.hidden_import AS hidden
