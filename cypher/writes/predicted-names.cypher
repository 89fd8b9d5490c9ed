MATCH (s:Study {name: $study})
SET s.predicted = CASE WHEN size($names) > 0 THEN $names END
