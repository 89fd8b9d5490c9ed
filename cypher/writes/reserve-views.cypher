// A new view counts as removed until its import is whole.
UNWIND range(0, size($rows) - 1) AS place
MERGE (v:View {study: $study, name: $rows[place]})
ON CREATE SET v.removed = true
RETURN collect([place, id(v)]) AS nodes
