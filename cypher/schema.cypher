CREATE CONSTRAINT omilink_marker IF NOT EXISTS FOR (n:Omilink) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT omilink_study IF NOT EXISTS FOR (n:Study) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT omilink_view IF NOT EXISTS FOR (n:View) REQUIRE (n.study, n.name) IS UNIQUE;
CREATE CONSTRAINT omilink_sample IF NOT EXISTS FOR (n:Sample) REQUIRE (n.study, n.id) IS UNIQUE;
CREATE CONSTRAINT omilink_run IF NOT EXISTS FOR (n:Run) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT omilink_module IF NOT EXISTS FOR (n:Module) REQUIRE (n.run, n.number) IS UNIQUE;
// Graph format 1 has one node for an id. Now each study can have its own `OTU_1`.
DROP CONSTRAINT omilink_entity IF EXISTS;
CREATE CONSTRAINT omilink_mechanism IF NOT EXISTS FOR (n:Mechanism) REQUIRE (n.name, n.kind) IS UNIQUE;
CREATE INDEX omilink_entity_id IF NOT EXISTS FOR (n:Entity) ON (n.id);
CREATE INDEX omilink_entity_name IF NOT EXISTS FOR (n:Entity) ON (n.name);
CREATE INDEX omilink_entity_key IF NOT EXISTS FOR (n:Entity) ON (n.key);
// A small study is read and replaced without a scan of a large one's networks.
CREATE INDEX omilink_regulates IF NOT EXISTS FOR ()-[r:REGULATES]-() ON (r.study);
CREATE INDEX omilink_similar IF NOT EXISTS FOR ()-[r:SIMILAR_TO]-() ON (r.study);
CREATE INDEX omilink_mechanisms IF NOT EXISTS FOR ()-[r:HAS_MECHANISM]-() ON (r.study);
CREATE INDEX omilink_measured IF NOT EXISTS FOR ()-[r:MEASURED_IN]-() ON (r.study);
CREATE INDEX omilink_own_id IF NOT EXISTS FOR ()-[r:MEASURED_IN]-() ON (r.id);
// A run's links, best first.
CREATE INDEX omilink_inferred IF NOT EXISTS FOR ()-[r:INFERRED]-() ON (r.run, r.rank);
CREATE INDEX omilink_candidate IF NOT EXISTS FOR ()-[r:CANDIDATE]-() ON (r.run, r.rank);
CALL db.awaitIndexes(300);
