MERGE (s:Study {name: $study})
SET s += $properties, s.removed = null
RETURN id(s) AS node
