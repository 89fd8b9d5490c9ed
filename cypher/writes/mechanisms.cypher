UNWIND range(0, size($rows) - 1) AS place
MERGE (m:Mechanism {name: $rows[place], kind: 'Mechanism'})
RETURN collect([place, id(m)]) AS nodes
