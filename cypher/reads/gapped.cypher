MATCH (:View)<-[r:MEASURED_IN]-() WHERE r.missing IS NOT NULL
RETURN id(r) AS id
