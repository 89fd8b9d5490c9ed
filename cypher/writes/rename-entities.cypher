UNWIND $rows AS row
MATCH (e) WHERE id(e) = row[0]
SET e.name = row[1], e.caption = row[2]
