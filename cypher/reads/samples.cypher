MATCH (:Study {name: $study})-[:HAS_SAMPLE]->(s:Sample)
RETURN s.id AS id, properties(s) AS properties
