// With an id, only the features that have it as their id or name. Without a study, those of all studies.
MATCH (v:View) WHERE $study = '' OR v.study = $study
MATCH (v)<-[r:MEASURED_IN]-(e:Entity) WHERE ($id IS NULL OR e.id = $id OR e.name = $id)
  AND NOT EXISTS { (:Study {name: r.study, hidden_import: r.import_number}) }
WITH e, CASE WHEN $study = '' THEN e.kind ELSE v.name END AS view, min(v.position) AS position
RETURN view, e.id AS id, coalesce(e.name, e.id) AS name, e.kind AS entity, coalesce(e.synonyms, []) AS synonyms
ORDER BY position, id
