// A path weighs the product, over its steps, of confidence × (degree × degree)^-0.4.
WITH *, [source IN sources | source.node] AS origins
CALL (runs, hidden, avoids_drugs, sources, origins, ends) {
  CALL (runs, hidden, avoids_drugs, sources, origins, ends) {
    // Three steps spread from the sources. Neo4j counts a list again for each row that it sorts, so trails are sorted as rows.
    UNWIND sources AS source
    WITH *, source.node AS there
    WITH *, {{path-degree}} AS degree
    WITH *, source {.*, degree: degree, weight: degree ^ -0.4, length: 0} AS trail
    {{path-spread}}
    {{path-spread}}
    {{path-spread}}
    RETURN trail.node AS middle, trail AS near, null AS far
    UNION ALL
    // The last step is taken from each end, and from its peers: the features of its view, or the modules, nearest in degree.
    UNWIND range(0, size(ends) - 1) AS which
    WITH which, ends[which].node AS there
    WITH ends[which].pool AS pool, collect({which: which, node: there, degree: {{path-degree}}}) AS alike
    CALL (pool, hidden) {
      MATCH (:View {study: pool.study, name: pool.view})<-[m:MEASURED_IN]-(there)
      WHERE pool.run IS NULL AND (hidden = [] OR NOT coalesce([m.study, m.import_number] IN hidden, false))
      RETURN there
      UNION ALL
      MATCH (there:Module) WHERE there.run = pool.run AND there.number > 0 AND there.view = pool.view RETURN there
    }
    WITH alike, there, {{path-degree}} AS degree WHERE degree > 0
    UNWIND [end IN alike WHERE end.degree > 0] AS end
    WITH end.which AS which, end.degree AS own, there, degree,
         CASE WHEN there = end.node THEN 0.0 WHEN degree > end.degree THEN 1.0 * degree / end.degree ELSE 1.0 * end.degree / degree END AS distance
    ORDER BY distance, reverse(coalesce(there.id, 'module ' + toString(there.number)))
    WITH which, own, collect([there, degree])[..200] AS nearest
    WITH which, nearest[..1 + CASE WHEN 10000 / own > 19 THEN 10000 / own ELSE 19 END] AS probes
    UNWIND range(0, size(probes) - 1) AS place
    WITH which, size(probes) AS compared, place, {study: ends[which].study, view: ends[which].view, node: probes[place][0], degree: probes[place][1]} AS trail
    CALL (trail, place, runs, hidden, origins) {
      WITH * WHERE trail.node IN origins
      RETURN trail.node AS there, null AS step, null AS study, null AS view, null AS confidence
      UNION ALL
      WITH * WHERE NOT trail.node IN origins
      {{path-step}}
      RETURN there, step, study, view, confidence
    }
    RETURN there AS middle, null AS near,
           {which: which, place: place, compared: compared, step: step, study: study, view: view, weight: confidence * trail.degree ^ -0.4} AS far
  }
  WITH middle, collect(near) AS nears, collect(far) AS fars
  UNWIND fars AS far
  // A source is at no distance.
  UNWIND CASE WHEN far.step IS NULL THEN [null] ELSE nears END AS near
  WITH near, far, coalesce(near.weight * far.weight, 1.0) AS weight WHERE coalesce(near.study <> far.study OR near.view = far.view, true)
  WITH far.which AS which, far.compared AS compared, far.place AS place, max(weight) AS closeness,
       collect(CASE far.place WHEN 0 THEN {near: near, last: far.step, weight: weight} END) AS arrivals
  WITH which, compared, collect(CASE WHEN place > 0 THEN closeness END) AS of_peers, collect(CASE place WHEN 0 THEN arrivals END)[0] AS arrivals
  UNWIND arrivals AS arrival
  WITH which, compared, of_peers, arrival, ends[which].node AS end,
       [trail IN [arrival.near.before.before.before, arrival.near.before.before, arrival.near.before, arrival.near] WHERE trail IS NOT NULL] AS way
  WHERE none(trail IN way WHERE trail.node = end)
  WITH {which: which, nodes: [trail IN way | trail.node] + end, weight: arrival.weight,
        steps: [step IN [trail IN way | trail.step] + [arrival.last] WHERE step IS NOT NULL],
        chance: (1.0 + size([other IN of_peers WHERE other >= arrival.weight * (1 - 1e-9)])) / compared} AS path
  ORDER BY path.weight DESC, [node IN path.nodes | node.id]
  RETURN collect(path) AS found
}
UNWIND range(0, size(ends) - 1) AS which
WITH *, ends[which] AS end, [path IN found WHERE path.which = which] AS paths
