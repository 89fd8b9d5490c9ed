CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel'
OPTIONAL MATCH (marker:Omilink)
RETURN versions[0] AS version, max(marker.format) AS format
