// The changed copy keeps what a user added to the original.
UNWIND $rows AS row
MATCH (a)-[original:TYPE]->(b) WHERE id(original) = row[0]
CREATE (a)-[copy:TYPE]->(b)
SET copy = properties(original), copy += {PROPERTIES}, original.import_number = -$import_number
