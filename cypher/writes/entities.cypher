// An entity is shared, so a study renames it only if it has no name or no other study measures it.
UNWIND range(0, size($rows) - 1) AS place
WITH place, $rows[place][0] AS id, $rows[place][1] AS name
MERGE (e:Entity {id: id, kind: $kind})
ON CREATE SET e:LABEL, e.name = name
WITH place, e, name
CALL (e, name) {
  WITH e WHERE name <> e.id AND name <> e.name
  WITH e WHERE e.name = e.id OR NOT EXISTS { (e)-[m:MEASURED_IN]->() WHERE m.study <> $study }
  SET e.name = name
}
RETURN collect([place, id(e)]) AS nodes
