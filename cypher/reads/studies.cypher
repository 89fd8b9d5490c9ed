MATCH (s:Study) WHERE s.hash IS NOT NULL
RETURN s.name AS name, s.hash AS hash
