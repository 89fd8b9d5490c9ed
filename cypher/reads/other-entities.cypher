// The shared nodes of one kind that other studies measure, with what those call them.
WITH 1 AS one WHERE EXISTS { (v:View {entity: $kind}) WHERE v.study <> $study }
MATCH (e:LABEL) WHERE e.kind = $kind AND e.local_study IS NULL AND EXISTS { (e)-[:MEASURED_IN]->(v) WHERE v.study <> $study }
RETURN id(e) AS node, e.kind AS entity, toString(e.id) AS id, toString(coalesce(e.name, e.id)) AS name,
       CASE WHEN e.synonyms IS NULL THEN [] ELSE COLLECT {
         MATCH (e)-[m:MEASURED_IN]->(v) WHERE v.study <> $study
         RETURN DISTINCT {id: m.id, name: m.name, aliases: coalesce(m.aliases, [])}
       } END AS usages
