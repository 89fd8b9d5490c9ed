MATCH (s:Sample {id: $sample})-[:PREDICTED]->(:Run {id: $run})
RETURN s.id LIMIT 1
