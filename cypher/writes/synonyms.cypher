UNWIND $rows AS row
MATCH (e) WHERE id(e) = row[0]
SET e += row[1]
WITH e
MATCH (e)-[m:MEASURED_IN]->() WHERE m.id = e.id
REMOVE m.id
