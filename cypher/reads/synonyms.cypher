MATCH (e:Entity) WHERE (e.synonyms IS NOT NULL OR e.name <> e.id) AND e.local_study IS NULL AND EXISTS { (e)-[:MEASURED_IN]->() }
RETURN id(e) AS node, e.kind AS entity, toString(e.id) AS id, toString(coalesce(e.name, e.id)) AS name,
       CASE WHEN e.synonyms IS NULL THEN [] ELSE COLLECT {
         MATCH (e)-[m:MEASURED_IN]->() WHERE NOT EXISTS { (:Study {name: m.study, hidden_import: m.import_number}) }
         RETURN DISTINCT {id: m.id, name: m.name, aliases: coalesce(m.aliases, [])}
       } END AS usages
