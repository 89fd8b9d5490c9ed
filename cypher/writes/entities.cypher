UNWIND range(0, size($rows) - 1) AS place
WITH place, $rows[place][0] AS id, $rows[place][1] AS naming, $rows[place][2] AS is_local
CREATE (e:Entity:LABEL {id: id, kind: $kind, name: naming.name, caption: naming.caption, key: naming.key,
                        local_study: CASE WHEN is_local THEN $study END, local_view: CASE WHEN is_local THEN $view END})
RETURN collect([place, id(e)]) AS nodes
