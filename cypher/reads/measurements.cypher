MATCH (e:Entity)-[m:MEASURED_IN]->(:View {study: $study, name: $view})
RETURN e.id AS id, coalesce(e.name, e.id) AS name, id(e) AS node, m.values AS values, coalesce(m.missing, []) AS missing
