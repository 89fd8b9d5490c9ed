UNWIND $nodes AS node
MATCH (e:Entity) WHERE id(e) = node
RETURN node, e.kind AS entity, toString(e.id) AS id, toString(coalesce(e.name, e.id)) AS name, COLLECT {
  MATCH (e)-[m:MEASURED_IN]->() WHERE NOT EXISTS { (:Study {name: m.study, hidden_import: m.import_number}) }
  RETURN {id: m.id, name: m.name, aliases: coalesce(m.aliases, [])} ORDER BY m.study
} AS usages
