CREATE CONSTRAINT omilink_marker IF NOT EXISTS FOR (n:Omilink) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT omilink_study IF NOT EXISTS FOR (n:Study) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT omilink_view IF NOT EXISTS FOR (n:View) REQUIRE (n.study, n.name) IS UNIQUE;
CREATE CONSTRAINT omilink_sample IF NOT EXISTS FOR (n:Sample) REQUIRE (n.study, n.id) IS UNIQUE;
CREATE CONSTRAINT omilink_run IF NOT EXISTS FOR (n:Run) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT omilink_module IF NOT EXISTS FOR (n:Module) REQUIRE (n.run, n.number) IS UNIQUE;
// The label Entity with `kind`, so that nodes of a user's own with the label Gene are not constrained.
CREATE CONSTRAINT omilink_entity IF NOT EXISTS FOR (n:Entity) REQUIRE (n.id, n.kind) IS UNIQUE;
CREATE CONSTRAINT omilink_mechanism IF NOT EXISTS FOR (n:Mechanism) REQUIRE (n.name, n.kind) IS UNIQUE;
CREATE INDEX omilink_entity_id IF NOT EXISTS FOR (n:Entity) ON (n.id);
CREATE INDEX omilink_entity_name IF NOT EXISTS FOR (n:Entity) ON (n.name);
// A run's links, best first.
CREATE INDEX omilink_inferred IF NOT EXISTS FOR ()-[r:INFERRED]-() ON (r.run, r.rank);
CREATE INDEX omilink_candidate IF NOT EXISTS FOR ()-[r:CANDIDATE]-() ON (r.run, r.rank);
CALL db.awaitIndexes(300);
