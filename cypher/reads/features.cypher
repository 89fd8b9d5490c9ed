// With an id, only the features that have it as their id or name.
MATCH (v:View {study: $study})<-[r:MEASURED_IN]-(e:Entity) WHERE ($id IS NULL OR e.id = $id OR e.name = $id)
  AND NOT EXISTS { (:Study {name: r.study, hidden_import: r.import_number}) }
RETURN v.name AS view, e.id AS id, coalesce(e.name, e.id) AS name, e.kind AS entity
ORDER BY v.position, id
