MATCH (:Study {name: $study})-[:HAS_VIEW]->(v:View)
RETURN v.name AS name, v.entity AS entity, v.transform AS transform, v.samples AS samples
ORDER BY v.position
