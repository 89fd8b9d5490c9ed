MATCH (r:Run {id: $run})
SET r.status = 'complete', r.writer = null
