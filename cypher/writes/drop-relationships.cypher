UNWIND $ids AS id
MATCH ()-[r]->() WHERE id(r) = id
SET r.import_number = -$import_number
