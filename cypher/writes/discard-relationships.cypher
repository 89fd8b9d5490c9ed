// Deletes what is hidden, and keeps what an unfinished import was going to drop.
UNWIND $ids AS id
MATCH ()-[r {study: $study}]->() WHERE id(r) = id
WITH r, r.import_number = $hidden AS is_hidden
FOREACH (_ IN CASE WHEN is_hidden THEN [] ELSE [1] END | REMOVE r.import_number)
FOREACH (_ IN CASE WHEN is_hidden THEN [1] ELSE [] END | DELETE r)
