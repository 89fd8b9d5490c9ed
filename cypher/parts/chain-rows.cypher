{{links-run}}
MATCH (middle)-[c:CHAIN]->(:Run {id: run})
CALL (middle, c) {
  MATCH (first)-[l:INFERRED]-(middle) WHERE l.run + '' = c.run AND l.rank = c.first_link RETURN first, l LIMIT 1
}
CALL (middle, c) {
  MATCH (middle)-[m:INFERRED]-(last) WHERE m.run + '' = c.run AND m.rank = c.last_link RETURN last, m LIMIT 1
}
WITH * WHERE $feature IS NULL OR any(e IN [first, middle, last] WHERE {{is-called e $feature}})
WITH * ORDER BY c.rank LIMIT $limit
