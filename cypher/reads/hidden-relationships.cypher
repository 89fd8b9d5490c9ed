MATCH ()-[r:MEASURED_IN|REGULATES|SIMILAR_TO|HAS_MECHANISM|VALIDATED {study: $study}]->()
WHERE r.import_number = $hidden OR r.import_number = -abs($hidden)
RETURN id(r) AS id
