MERGE (s:Study {name: $study})
ON CREATE SET s.removed = true
SET s.hidden_import = $import_number
