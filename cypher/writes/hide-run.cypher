MATCH (r:Run {id: $run})
SET r.status = 'deleting', r.writer = 'deleting'
