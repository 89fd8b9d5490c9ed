MATCH (s:Study {name: $study})
SET s.hidden_import = CASE WHEN $drops THEN -$import_number END, s.import_number = CASE WHEN $adds OR $drops THEN $import_number ELSE s.import_number END
