// Before format 3, only a run's settings say that it is of some samples.
MATCH (:Study)-[:HAS_RUN]->(r:Run) WHERE r.settings CONTAINS '"where":['
SET r.is_subgroup = true
