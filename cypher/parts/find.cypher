WITH *, COLLECT { MATCH (respelt)-[:MEASURED_IN {id: GIVEN}]->() RETURN respelt.id } + GIVEN AS ids_of_NODE
MATCH (NODE:Entity) WHERE (NODE.id IN ids_of_NODE OR NODE.name = GIVEN
  OR NODE.key = {{spelling-key NODE GIVEN}})
