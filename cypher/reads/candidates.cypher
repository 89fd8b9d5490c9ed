UNWIND range(0, size($ids) - 1) AS place
MATCH (e:Entity {id: $ids[place]})
WHERE e.kind = $kind AND (e.local_study IS NULL OR e.local_study = $study AND e.local_view = $view)
WITH place, e, [(e)-[m:MEASURED_IN]->(v) |
  CASE WHEN v.study <> $study THEN 'other study' WHEN v.name = $view AND m.id IS NULL THEN 'here' ELSE 'other view' END] AS users
RETURN place, id(e) AS node, toString(coalesce(e.name, e.id)) AS name, e.local_study IS NOT NULL AS is_local,
       e.key IS NOT NULL AS has_key, 'here' IN users AS is_measured_here, 'other study' IN users AS is_of_another_study,
       any(user IN users WHERE user <> 'here') AS is_measured_elsewhere
