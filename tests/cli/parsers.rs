//! Properties of the parsers: no damage makes one panic, and what was written reads back.

use crate::resavings::{parquet, workbook};
use itertools::Itertools;
use omilink::internal::account::Input;
use omilink::internal::formats::{self, MatrixOptions, PriorKind, PriorOptions, Source};
use omilink::internal::study::Entity;
use proptest::prelude::*;

fn read_every_way(name: &str, bytes: &[u8]) {
    let source = || Source::new(name, bytes.to_vec());
    let input = &mut Input::default();
    let _ = formats::read_matrix(source(), &MatrixOptions::default(), input);
    let _ = formats::read_samples(source(), None, input);
    let _ = formats::read_known(source(), [Entity::Drug, Entity::Gene], &[], input);
    for kind in [PriorKind::Similarity, PriorKind::Mechanism] {
        let _ = formats::read_prior(source(), kind, &PriorOptions::default(), input);
    }
}

const SPECIMENS: [&str; 8] = [
    "id\ta\tb\tc\nx\t1\t2.5\tNA\ny\t3\t4\t5\nz\t6\t7\t8\n",
    "\"\",\"a\",\"b\"\r\n\"x\",\"1,5\",2\r\n\"β\",3,4\r\n",
    "#1.3\n2\t2\t1\t1\nid\tname\ta\tb\ndose\tna\t1\t2\nx\tX\t1\t2\ny\tY\t3\t4\n",
    "!Series_title\t\"t\"\n!series_matrix_table_begin\n\"ID_REF\"\t\"a\"\t\"b\"\n\"x\"\t1\t2\n!series_matrix_table_end\n",
    "gene;sample;value\nx;a;1,5\nx;b;2\ny;a;3\n",
    "#node1 node2 combined_score\nx y 900\ny z 150\n",
    "pert_iname\tmoa\ttarget\tTaxon\nd\tm|n\tx|y\tk__A; g__B\n",
    r#"{"rows":[{"id":"x"}],"columns":[{"id":"a"},{"id":"b"}],"matrix_type":"sparse","data":[[0,1,5]]}"#,
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn cut_or_garbled_files_never_panic(
        specimen in 0..SPECIMENS.len() + 2,
        name in prop::sample::select(&["x.tsv", "x.tsv", "x.gmt", "x.sif"][..]),
        kept in 0.0..3.0f64,
        changes in prop::collection::vec((0.0..1.0f64, prop::sample::select(&b"\t\n\r\",;# !019.-ex\xff\0"[..])), 0..6),
    ) {
        let mut bytes = SPECIMENS.get(specimen).map_or_else(|| [parquet, workbook][specimen % 2](SPECIMENS[0]), |text| text.as_bytes().to_vec());
        let length = bytes.len() as f64;
        changes.into_iter().for_each(|(place, byte)| bytes[(place * length) as usize] = byte);
        bytes.truncate((kept * length) as usize);
        read_every_way(name, &bytes);
    }

    #[test]
    fn a_written_matrix_reads_back_exactly(
        ids in prop::collection::btree_set("[a-zβ0-9'(][a-zβ0-9 ,;'\"()\\\\|-]{0,8}[a-z)]", 1..6),
        values in prop::collection::vec(prop::num::f32::NORMAL, 15),
        separator in prop::sample::select(&b"\t,"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["id", "a", "b", "c"]).unwrap();
        ids.iter().zip(values.chunks(3)).for_each(|row| writer.serialize(row).unwrap());
        let source = Source::new("x.tsv", writer.into_inner().unwrap());
        let matrix = formats::read_matrix(source, &MatrixOptions::default(), &mut Input::default()).unwrap();
        prop_assert_eq!(matrix.values.data(), &values[..3 * ids.len()]);
        prop_assert_eq!(matrix.rows.ids, ids.into_iter().collect_vec());
    }
}
