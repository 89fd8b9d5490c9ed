UNWIND range(0, size($rows) - 1) AS place
MERGE (m:Module {run: $run, number: $rows[place][0]})
SET m.study = $study, m.size = $rows[place][1], m.removed = null
RETURN collect([place, id(m)]) AS nodes
