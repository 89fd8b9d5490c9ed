MATCH (r:Run {id: $run, writer: $token})
RETURN r.id AS id
