//! The same files saved in other ways give the same study.

use crate::harness::*;
use itertools::Itertools;
use std::io::Write;

const FILES: [&str; 6] =
    ["drugs.tsv", "genes.tsv", "drugs_prior.tsv", "genes_prior.tsv", "samples.tsv", "simulated_drugs.tsv"];

fn each_line(text: &str, change: impl Fn(&str) -> String) -> Vec<u8> {
    text.lines().map(|line| change(line) + "\n").collect::<String>().into()
}

pub fn workbook(text: &str) -> Vec<u8> {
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

pub fn parquet(text: &str) -> Vec<u8> {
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
