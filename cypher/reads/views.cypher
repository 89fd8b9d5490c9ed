MATCH (:Study {name: $study})-[:HAS_VIEW]->(v:View)
RETURN v.name AS name, v.entity AS entity, v.transform AS transform, v.samples AS samples,
       v.assay AS assay, v.high_means AS high_means, coalesce(v.is_scale_declared, false) AS is_scale_declared,
       v.totals AS totals, v.size_factors AS size_factors, v.coexpression_hash AS coexpression_hash
ORDER BY v.position
