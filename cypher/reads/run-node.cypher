MATCH (r:Run {id: $run}) RETURN id(r) AS node
