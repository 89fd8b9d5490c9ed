UNWIND range(0, size($rows) - 1) AS place
MERGE (v:View {study: $study, name: $rows[place].name})
SET v += $rows[place], v.removed = null
RETURN collect([place, id(v)]) AS nodes
