// A view of graph format 1 has only the names of the nodes.
MATCH (e:Entity)-[r:MEASURED_IN]->(v:View {study: $study, name: $view}) WHERE NOT coalesce(r.import_number = $hidden, false)
RETURN coalesce(r.id, e.id) AS id, coalesce(CASE WHEN v.has_own_names THEN r.name ELSE e.name END, r.id, e.id) AS name, id(e) AS node,
       r.values AS values, coalesce(r.missing, []) AS missing, coalesce(r.aliases, []) AS aliases
