// A sample that the study has lost since the run comes back only to carry its prediction.
UNWIND range(0, size($rows) - 1) AS place
MERGE (s:Sample {study: $study, id: $rows[place]})
ON CREATE SET s.removed = true
RETURN collect([place, id(s)]) AS nodes
