// Lists that an edit has spoilt are left for a training to report.
UNWIND $ids AS id
MATCH ()-[r:MEASURED_IN]->() WHERE id(r) = id
  AND (r.values IS :: LIST<FLOAT> NOT NULL OR r.values IS :: LIST<INTEGER> NOT NULL) AND r.missing IS :: LIST<INTEGER> NOT NULL
RETURN id, r.values AS values, [gap IN r.missing WHERE gap >= 0] AS missing
