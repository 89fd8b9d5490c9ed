// Deletes the nodes that omilink no longer needs, unless a user has given them a relationship, property or label.
CALL () {
  MATCH (n:Sample|View|Run|Module|Study) WHERE n.removed AND coalesce(n.study, n.name) = $study
    AND NOT EXISTS { (n)--() } AND size(labels(n)) = 1
    AND all(key IN keys(n) WHERE key IN ['study', 'removed'] + CASE
      WHEN n:Module THEN ['run', 'number'] WHEN n:Sample OR n:Run THEN ['id'] ELSE ['name'] END)
  DELETE n
}
// A run that is being published holds the internal ids of its entities.
CALL () {
  WITH 1 AS one WHERE NOT EXISTS { (:Run {status: 'publishing'}) }
  MATCH (n:Entity|Mechanism) WHERE n.kind IN labels(n) AND NOT EXISTS { (n)--() }
    AND all(label IN labels(n) WHERE label IN ['Entity', n.kind]) AND all(key IN keys(n) WHERE key IN ['id', 'name', 'caption', 'key', 'synonyms', 'kind', 'local_study', 'local_view'])
  WITH n LIMIT $most
  DELETE n
  RETURN count(*) AS entities
}
RETURN entities
