//! Filtered exports, as tables, Parquet and GraphML.

use super::*;

#[test]
fn tables_and_graphml_take_the_same_filters() {
    let lab = Lab::new();
    let run = lab.hold(&small("sifted").generate()).links("study.toml", &["--links", "associated"]);
    let kept = lab.rows(&["export", "pairs", &run]);
    let sifted = |flags: &[&str]| {
        let rows = lab.rows(&[&["export", "pairs", &run], flags].concat());
        let graph = lab.out(&[&["export", "graph", &run], flags].concat());
        let edges = graph.lines().filter(|line| line.starts_with("<edge")).map(|line| line.split('"').collect_vec());
        assert_eq!(edges.map(|parts| [parts[1], parts[3]]).collect_vec(), pairs(&rows));
        assert_eq!(graph.matches("<node ").count(), pairs(&rows).concat().into_iter().unique().count());
        assert!(!rows.is_empty() && rows.len() < kept.len(), "{flags:?}");
        rows
    };
    let check = |flags: &[&str], wanted: &dyn Fn(&&Row) -> bool| {
        assert_eq!(pairs(&sifted(flags)), pairs(kept.iter().filter(wanted)), "{flags:?}");
    };
    check(&["--feature", "SIM-drug-0?", "--feature", "genes:*60"], &|row| {
        row["source"].starts_with("sim-drug-0") || row["target"].ends_with("60")
    });
    check(&["--sign", "negative", "--view", "genes"], &|row| number(row, "correlation") < 0.0);
    check(&["--known"], &|row| !row["known"].is_empty());
    check(&["--novel", "--inferred"], &|row| row["known"].is_empty() && row["status"] == "inferred");
    assert_eq!(sifted(&["--top", "7"]), kept[..7]);
    let spread = sifted(&["--per-feature", "2", "--top", "20"]);
    assert_eq!(pairs(&spread).concat().into_iter().counts().into_values().max(), Some(2));
    assert!(spread.len() == 20 && spread[0] == kept[0]);
    assert_eq!(lab.rows(&["export", "pairs", &run, "--all", "--feature", "sim-drug-03"]).len(), 60);

    assert_mentions(&lab.error(&["export", "graph", &run, "--feature", "drug-0*"]), &["matches", "`sim-drug-01`"]);
    assert_mentions(&lab.error(&["export", "pairs", &run, "--view", "gene"]), &["did you mean `genes`"]);
    assert_mentions(&lab.said(&["export", "pairs", &run, "--same-feature"]), &["No rows", "--all"]);
}

#[test]
fn parquet_holds_the_same_rows_with_types_even_in_empty_columns() {
    let lab = Lab::new();
    let run = lab.hold(&small("typed").generate()).links("study.toml", &["--links", "associated"]);
    let read = |args: &[&str]| {
        let output = lab.spawn(&[args, &["--format", "parquet"]].concat()).wait_with_output().unwrap();
        SerializedFileReader::new(bytes::Bytes::from(output.stdout)).unwrap()
    };
    for what in ["pairs", "modules"] {
        let file = read(&["export", what, &run]);
        let rows = file.get_row_iter(None).unwrap().map(Result::unwrap);
        for (row, expected) in rows.zip_eq(lab.rows(&["export", what, &run])) {
            for (name, field) in row.get_column_iter() {
                match field {
                    parquet::record::Field::Str(text) => assert_eq!(*text, expected[name]),
                    parquet::record::Field::Double(value) => assert_eq!(*value, number(&expected, name), "{name}"),
                    parquet::record::Field::Null => assert_eq!(expected[name], ""),
                    other => assert_eq!(other.to_string(), expected[name]),
                }
            }
        }
    }
    let empty = read(&["export", "pairs", &run, "--same-feature"]);
    let schema = empty.metadata().file_metadata().schema_descr();
    let signal = schema.columns().iter().find(|column| column.name() == "signal").unwrap();
    assert_eq!(signal.physical_type(), parquet::basic::Type::INT64);
}

#[test]
fn graphml_is_well_formed_and_its_nodes_distinct_for_any_ids() {
    let mut simulated = small("odd").generate();
    rename(&mut simulated.study, 0, &["a", "a (genes)", "b\u{1}c", "b\u{2}c", "<&>\u{FFFF}"]);
    rename(&mut simulated.study, 1, &["a"]);
    let lab = Lab::new();
    let graph = lab.out(&["export", "graph", &lab.hold(&simulated).links("study.toml", &["--links", "associated"])]);
    assert!(!graph.contains(|c: char| c == '\u{FFFF}' || c.is_control() && c != '\n'));
    let mut reader = quick_xml::Reader::from_str(&graph);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
    let ids = graph.lines().filter_map(|line| line.strip_prefix("<node id=\"")?.split('"').next()).collect_vec();
    assert!(ids.len() == 80 && ids.iter().all_unique(), "{ids:?}");
}
