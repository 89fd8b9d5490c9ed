UNWIND range(0, size($rows) - 1) AS place
MERGE (s:Sample {study: $study, id: $rows[place][0]})
SET s += $rows[place][1], s.removed = null
RETURN collect([place, id(s)]) AS nodes
