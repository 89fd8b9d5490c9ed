MATCH (s:Study {name: $study})
SET s.hidden_import = null, s.import_number = CASE WHEN s.hash IS NOT NULL THEN s.import_number END
