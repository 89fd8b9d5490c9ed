// The other studies whose latest direct links join features that this study measures. Its own combinations do not count.
MATCH (other:Study) WHERE other.name <> $study
CALL {
  WITH other
  MATCH (other)-[:HAS_RUN]->(r:Run {model: 'bayrel', status: 'complete', links: 'direct'})
  WITH r ORDER BY coalesce(r.is_subgroup, false), r.created DESC LIMIT 1
  WHERE NOT (coalesce(r.is_combined, false) AND $study IN r.drawn_on)
  MATCH (a)-[l:INFERRED]->(b) WHERE l.run = r.id AND l.rank > 0
    AND EXISTS { (a)-[own:MEASURED_IN]->() WHERE own.study + '' = $study }
    AND EXISTS { (b)-[own:MEASURED_IN]->() WHERE own.study + '' = $study }
  RETURN count(l) AS links
}
WITH other, links WHERE links > 0
RETURN other.name AS study, links ORDER BY links DESC, study
