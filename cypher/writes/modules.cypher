UNWIND range(0, size($rows) - 1) AS place
MERGE (m:Module {run: $run, number: $rows[place].number})
SET m += $rows[place], m.study = $study, m.removed = null
RETURN collect([place, id(m)]) AS nodes
