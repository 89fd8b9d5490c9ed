MATCH (s:Study) WHERE s.hidden_import IS NOT NULL
RETURN s.name AS name, s.hidden_import AS hidden
