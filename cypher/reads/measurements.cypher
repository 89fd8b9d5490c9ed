// A view of graph format 1 has only the names of the nodes.
MATCH (e:Entity)-[r:MEASURED_IN]->(v:View {study: $study, name: $view}) WHERE NOT coalesce(r.import_number = $hidden, false)
RETURN e.id AS id, coalesce(CASE WHEN v.has_own_names THEN r.name ELSE e.name END, e.id) AS name, id(e) AS node,
       r.values AS values, coalesce(r.missing, []) AS missing
