MATCH (e:Entity) WHERE e.id = $id OR e.name = $id
RETURN e.id AS id LIMIT 1
