UNWIND $rows AS row
MATCH ()-[r:TYPE]->() WHERE id(r) = row[0]
SET r += {PROPERTIES}
