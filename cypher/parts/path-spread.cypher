WITH runs, hidden, avoids_drugs, origins, trail ORDER BY trail.weight DESC, trail.node.id
  WITH runs, hidden, avoids_drugs, origins, collect(trail) AS trails, max(trail.length) AS length
  WITH *, [trail IN trails WHERE trail.length = length] AS frontier
  CALL (runs, hidden, avoids_drugs, origins, trails, frontier, length) {
    UNWIND trails AS trail RETURN trail
    UNION ALL
    UNWIND range(0, size(frontier) - 1) AS place
    WITH place, frontier[place] AS trail WHERE place * trail.degree <= 10000
    {{path-step}}
    WHERE NOT there IN origins AND coalesce(there <> trail.before.node, true) AND NOT (avoids_drugs AND there:Drug)
    WITH there, study, view, max([trail.weight * confidence, -place, step]) AS best
    WITH there, study, view, best, {{path-degree}} AS degree
    RETURN {node: there, study: study, view: view, degree: degree, weight: best[0] * degree ^ -0.8,
            length: length + 1, step: best[2], before: frontier[-best[1]]} AS trail
  }
