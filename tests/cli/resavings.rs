//! The same files saved in other ways give the same study, and no damage makes a parser panic.

use crate::harness::*;
use itertools::Itertools;
use omilink::internal::account::Input;
use omilink::internal::formats::{self, MatrixOptions, PriorKind, PriorOptions, Source};
use omilink::internal::study::Entity;
use proptest::prelude::*;
use std::io::Write;

const FILES: [&str; 6] =
    ["drugs.tsv", "genes.tsv", "drugs_prior.tsv", "genes_prior.tsv", "samples.tsv", "simulated_drugs.tsv"];

fn each_line(text: &str, change: impl Fn(&str) -> String) -> Vec<u8> {
    text.lines().map(|line| change(line) + "\n").collect::<String>().into()
}

fn workbook(text: &str) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet().write(0, 1, "Table S1").unwrap();
    for (row, line) in (2..).zip(text.lines()) {
        for (column, cell) in (1..).zip(line.split('\t')) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number),
                Err(_) => sheet.write(row, column, cell),
            }
            .unwrap();
        }
    }
    book.save_to_buffer().unwrap()
}

fn parquet(text: &str) -> Vec<u8> {
    use parquet::data_type::{ByteArrayType, DoubleType};
    let rows = text.lines().map(|line| line.split('\t').collect_vec()).collect_vec();
    let numbers = |j: usize| rows[1..].iter().map(|row| row[j].parse::<f64>().ok()).collect::<Option<Vec<_>>>();
    let field = |(j, name): (usize, &&str)| {
        if numbers(j).is_some() {
            format!("required double {name};")
        } else {
            format!("required binary {name} (UTF8);")
        }
    };
    let schema = parquet::schema::parser::parse_message_type(&format!(
        "message m {{ {} }}",
        rows[0].iter().enumerate().map(field).join(" ")
    ))
    .unwrap();
    let mut writer =
        parquet::file::writer::SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for j in 0..rows[0].len() {
        let mut column = group.next_column().unwrap().unwrap();
        match numbers(j) {
            Some(numbers) => column.typed::<DoubleType>().write_batch(&numbers, None, None),
            None => column.typed::<ByteArrayType>().write_batch(
                &rows[1..].iter().map(|row| row[j].into()).collect_vec(),
                None,
                None,
            ),
        }
        .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

fn compressed(text: &str, format: niffler::Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    niffler::get_writer(Box::new(&mut bytes), format, niffler::Level::One).unwrap().write_all(text.as_bytes()).unwrap();
    bytes
}

type Saving = (&'static str, fn(&str) -> Vec<u8>);

const SAVINGS: [Saving; 21] = [
    ("commas", |text| text.replace('\t', ",").into()),
    ("semicolons and decimal commas", |text| text.replace('\t', ";").replace('.', ",").into()),
    ("quoted", |text| each_line(text, |line| format!("\"{}\"", line.replace('\t', "\",\"")))),
    ("byte-order mark", |text| format!("\u{feff}{text}").into()),
    ("UTF-16", |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("blank rows", |text| format!("\n{}", text.replace('\n', "\n\t\t\n\n")).into()),
    ("title", |text| format!("Supplementary table\n\n# exported today\n{text}").into()),
    ("trailing separators", |text| each_line(text, |line| format!("{line}\t\t"))),
    ("padding", |text| text.replace('\t', " \t ").into()),
    ("upper-case header", |text| {
        text.split_once('\n')
            .map(|(header, rest)| format!("{}\n{rest}", header.to_uppercase().replace("RESPONSE", "response")))
            .unwrap()
            .into()
    }),
    ("reversed rows", |text| {
        text.lines().take(1).chain(text.lines().skip(1).collect_vec().into_iter().rev()).join("\n").into()
    }),
    ("a row of totals", |text| {
        format!("{text}Total{}\n", "\t9".repeat(text.lines().next().unwrap().matches('\t').count())).into()
    }),
    ("a group title", |text| {
        format!(
            "Labels\t{}\n{text}",
            if text.lines().next().unwrap().matches('\t').count() > 1 { "\tValues" } else { "" }
        )
        .into()
    }),
    ("ids last", |text| {
        each_line(text, |line| line.split_once('\t').map(|(id, rest)| format!("{rest}\t{id}")).unwrap())
    }),
    ("gzip", |text| compressed(text, niffler::Format::Gzip)),
    ("xz", |text| compressed(text, niffler::Format::Lzma)),
    ("zstd", |text| compressed(text, niffler::Format::Zstd)),
    ("xlsx", workbook),
    ("Parquet", parquet),
];

#[test]
fn ordinary_resavings_of_every_kind_of_file_give_the_same_study() {
    let lab = Lab::new();
    let clean = lab.hold(&small("saved").generate()).study().fingerprint();
    for (file, (name, save)) in FILES.into_iter().cartesian_product(SAVINGS) {
        let text = lab.read(file);
        lab.write(file, save(&text));
        let study = omilink::internal::reading::read_study(&lab.path("study.toml"))
            .unwrap_or_else(|error| panic!("{file}, {name}: {error:#}"));
        assert_eq!(study.fingerprint(), clean, "{file}, {name}");
        lab.write(file, text);
    }
}

fn read_every_way(name: &str, bytes: &[u8]) {
    let (source, input) = (|| Source::new(name, bytes.to_vec()), &mut Input::default());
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
