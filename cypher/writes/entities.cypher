UNWIND range(0, size($rows) - 1) AS place
WITH place, $rows[place][0] AS id, $rows[place][1] AS name, $rows[place][2] AS is_local
CREATE (e:Entity:LABEL {id: id, kind: $kind, name: name, caption: $rows[place][3],
                        local_study: CASE WHEN is_local THEN $study END, local_view: CASE WHEN is_local THEN $view END})
RETURN collect([place, id(e)]) AS nodes
