UNWIND $rows AS row
MATCH (e) WHERE id(e) = row[0]
SET e += row[1]
