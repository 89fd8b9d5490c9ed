// Samples by predicted risk or value, or by the probability of a class.
// study: the study's name
// target = null: what was predicted, in place of the latest run's target
// run = null: a run's id, in place of the latest complete one
// class = null: the class to rank by, in place of the positive one of two; more than two otherwise take turns
// limit = 100: the most rows to return
{{target-run}}
UNWIND CASE
  WHEN $class IS NULL AND size(r.classes) <= 2 THEN [1]
  ELSE [k IN range(0, size(r.classes) - 1) WHERE $class IS NULL OR r.classes[k] = $class] END AS k
WITH r, k, COLLECT {
  MATCH (s:Sample)-[p:PREDICTED]->(r)
  RETURN p ORDER BY coalesce(p.probabilities[k], p.prediction) DESC, s.id LIMIT $limit
} AS ranked
UNWIND range(0, size(ranked) - 1) AS place
WITH r, k, ranked[place] AS p ORDER BY place, k LIMIT $limit
RETURN startNode(p).id AS sample, r.target AS target, p.prediction AS prediction, p.probabilities[k] AS probability,
       p.uncertainty AS uncertainty, p.role AS role, p.views AS views, r.classes[k] AS class,
       p.possible_classes AS possible_classes, p.low AS low, p.high AS high, p.hazard_ratio AS hazard_ratio,
       p.survival_times AS survival_times, p.survival AS survival, p.unusual_views AS unusual_views
