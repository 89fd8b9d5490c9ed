// The features of a view whose node has another study's id.
MATCH (e:Entity {kind: $kind})-[m:MEASURED_IN]->(:View {study: $study, name: $view}) WHERE m.id IS NOT NULL
  AND NOT EXISTS { (:Study {name: m.study, hidden_import: m.import_number}) }
RETURN m.id AS id, id(e) AS node
