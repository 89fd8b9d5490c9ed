//! `query --cypher`, and how it prints values.

use crate::harness::*;

#[test]
fn ad_hoc_cypher_streams_prints_graphs_and_writes_only_when_told() {
    let lab = Lab::with_database();
    assert_mentions(&lab.error(&["query", "--cypher", "CREATE (:Scribble)"]), &["--write"]);
    assert_eq!(lab.count("(:Scribble)"), 0);
    let path = lab.rows(&[
        "query",
        "--write",
        "--cypher",
        "CREATE p = (:Scribble {n: $n})<-[:TO {at: $id}]-(:Scribble) RETURN p",
        "n=-3",
        "id=007",
    ]);
    assert_eq!(path[0]["p"], "(:Scribble {n: -3})<-[:TO {at: \"007\"}]-(:Scribble)");
    assert_eq!(
        lab.out(&["query", "--cypher", "RETURN [1, 'a'] AS z, date('2020-01-02') AS a, null"]),
        "z\ta\tnull\n\"[1,\"\"a\"\"]\"\t2020-01-02\t\n"
    );
    assert_eq!(lab.out(&["query", "--cypher", "MATCH (n:Nothing) RETURN n.b AS b, n.a"]), "b\tn.a\n");
    assert_eq!(lab.out(&["query", "--cypher", "UNWIND range(1, 50000) AS n RETURN n"]).lines().count(), 50_001);
    assert_mentions(&lab.error(&["query", "--cypher", "RETRUN 1"]), &["RETRUN"]);
    assert_mentions(&lab.error(&["query", "hubs", "study=no-such"]), &["no study `no-such`"]);
}

#[test]
fn a_negative_duration_prints_as_one() {
    let rows = Lab::with_database().rows(&[
        "query",
        "--cypher",
        "RETURN duration({seconds: -1.5}) AS back, duration({days: 1}) AS on",
    ]);
    assert_eq!([&*rows[0]["back"], &*rows[0]["on"]], ["-1.5s", "86400s"]);
}
