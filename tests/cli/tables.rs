//! Builds small tables for the tests of reading, and a study of two views around them.

use crate::harness::*;
use itertools::Itertools;

pub const GENES: [&str; 8] = ["AAA1", "BB2", "C3C", "DDD", "EF5", "FGH6", "G7", "HIJ"];

#[derive(Clone, Debug)]
pub struct Sheet {
    /// The header comes first.
    pub rows: Vec<Vec<String>>,
}

/// `S01`, `S02` and so on.
pub fn samples() -> Vec<String> {
    spelt(|sample| format!("S{sample:02}"))
}

/// The twelve samples, by their numbers from 1.
pub fn spelt(spell: impl Fn(usize) -> String) -> Vec<String> {
    (1..=12).map(spell).collect()
}

impl Sheet {
    /// Features as rows. No two cells are equal.
    pub fn matrix<S: AsRef<str>>(features: &[S], samples: &[String]) -> Self {
        let header = std::iter::once("id".to_owned()).chain(samples.iter().cloned()).collect();
        let row = |(i, feature): (usize, &S)| {
            let values = (0..samples.len()).map(|j| format!("-{i}.{:02}5", j));
            std::iter::once(feature.as_ref().to_owned()).chain(values).collect()
        };
        Self { rows: std::iter::once(header).chain(features.iter().enumerate().map(row)).collect() }
    }

    pub fn genes() -> Self {
        Self::matrix(&GENES, &samples())
    }

    /// A table with a `group` for each sample.
    pub fn groups(title: &str, samples: &[String]) -> Self {
        let rows = samples.iter().enumerate().map(|(row, id)| vec![id.clone(), ["a", "b", "c"][row / 4].to_owned()]);
        Self { rows: std::iter::once(vec![title.to_owned(), "group".to_owned()]).chain(rows).collect() }
    }

    pub fn corner(mut self, title: &str) -> Self {
        self.rows[0][0] = title.to_owned();
        self
    }

    pub fn turned(self) -> Self {
        Self { rows: (0..self.rows[0].len()).map(|j| self.rows.iter().map(|row| row[j].clone()).collect()).collect() }
    }

    /// Inserts a column. `cell` takes the number of the row, from 1.
    pub fn with_column<T: ToString>(mut self, place: usize, name: &str, cell: impl Fn(usize) -> T) -> Self {
        for (number, row) in self.rows.iter_mut().enumerate() {
            row.insert(place.min(row.len()), if number == 0 { name.to_owned() } else { cell(number).to_string() });
        }
        self
    }

    pub fn with_row<T: ToString>(self, place: usize, name: &str, cell: impl Fn(usize) -> T) -> Self {
        self.turned().with_column(place, name, cell).turned()
    }
}

impl std::fmt::Display for Sheet {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.rows.iter().try_for_each(|row| writeln!(formatter, "{}", row.iter().format("\t")))
    }
}

/// A study whose second view, `genes`, is the one under test.
pub struct Trial {
    pub lab: Lab,
}

impl Trial {
    pub fn new(genes: impl ToString) -> Self {
        let trial = Self { lab: Lab::new() };
        trial.file("genes.tsv", genes).drugs_of(&samples()).keys("", "");
        trial
    }

    pub fn file(&self, name: &str, content: impl ToString) -> &Self {
        self.lab.write(name, content.to_string());
        self
    }

    pub fn drugs_of(&self, samples: &[String]) -> &Self {
        self.file("drugs.tsv", Sheet::matrix(&["alphanib", "betanib", "gammanib"], samples))
    }

    /// Writes the study file, with keys at its top and in the table of `genes`.
    pub fn keys(&self, top: &str, view: &str) -> &Self {
        let drugs = "[views.drugs]\nentity = 'Drug'\nfile = 'drugs.tsv'";
        let file = if view.starts_with("file") { "" } else { "file = 'genes.tsv'" };
        self.file("study.toml", format!("name = 'x'\n{top}\n{drugs}\n[views.genes]\nentity = 'Gene'\n{file}\n{view}\n"))
    }

    pub fn genes(&self) -> omilink::internal::study::View {
        self.lab.study().views.remove(1)
    }

    #[track_caller]
    pub fn assert_refused(&self, parts: &[&str]) -> &Self {
        assert_mentions(&crate::cases::refusal(&self.lab), parts);
        self
    }

    #[track_caller]
    pub fn assert_says(&self, parts: &[&str]) -> &Self {
        assert_mentions(&crate::cases::account(&self.lab), parts);
        self
    }

    /// The view has the features, samples and values of [`Sheet::genes`], and the other view has its samples.
    #[track_caller]
    pub fn assert_clean(&self) -> &Self {
        let study = self.lab.study();
        let clean = Self::new(Sheet::genes()).genes();
        let found = &study.views[1];
        assert_eq!((&found.features, &found.samples), (&clean.features, &study.views[0].samples));
        assert_eq!(found.values, clean.values);
        self
    }
}
