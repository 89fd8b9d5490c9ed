UNWIND range(0, size($ids) - 1) AS place
MATCH (e:Entity {id: $ids[place]})
WHERE e.kind = $kind AND (e.local_study IS NULL OR e.local_study = $study AND e.local_view = $view)
WITH place, e, [(e)-[:MEASURED_IN]->(v) | v.study = $study AND v.name = $view] AS here
RETURN place, id(e) AS node, toString(coalesce(e.name, e.id)) AS name, e.local_study IS NOT NULL AS is_local,
       coalesce(true IN here, false) AS is_measured_here, coalesce(false IN here, false) AS is_measured_elsewhere
