//! Finds the part that each file plays beside the views: sample table, known links, prior, aliases or names.

use super::given::{Given, new_key};
use super::views::DraftView;
use crate::account::Input;
use crate::formats::{self, PriorKind, PriorOptions, Table};
use crate::reading::id_columns::{self, Standing};
use crate::reading::joins::Keys;
use crate::reading::known::{AS_WRITTEN, End, Resolved};
use crate::reading::spec::PriorSpec;
use crate::reading::{names, priors};
use crate::study::{Entity, Relations};
use indexmap::IndexMap;
use itertools::Itertools;

/// Words in the name of a network's file that say its edges have no direction.
const UNDIRECTED: [&str; 5] = ["string", "simil", "ppi", "sif", "biogrid"];

pub struct Placed {
    pub views: Vec<DraftView>,
    pub samples: Vec<String>,
    pub known: IndexMap<String, DraftKnown>,
    /// The views' samples, and the patients that the sample tables name.
    sample_lists: Vec<Keys>,
}

pub struct DraftKnown {
    pub between: [String; 2],
    pub path: String,
}

pub fn place(views: Vec<DraftView>, files: &[Given], remarks: &mut Vec<String>) -> Placed {
    let sample_lists = views.iter().map(|draft| Keys::of(&draft.view.samples)).collect();
    let mut placed = Placed { views, samples: Vec::new(), known: IndexMap::new(), sample_lists };
    let mut left = files.iter().collect_vec();
    // A prior may match only once the aliases are in, and a table of patients once that of the samples is.
    for _ in 0..2 {
        left.retain(|given| {
            !(placed.add_samples(given, remarks)
                || placed.add_known(given)
                || placed.add_prior(given)
                || placed.add_names(given))
        });
    }
    for given in left {
        let reason = given.as_matrix.as_ref().map(|reason| format!(" As a matrix: {reason}")).unwrap_or_default();
        let parts = "sample table, prior, list of known links or table of names";
        remarks.push(format!("Not placed: {} joins no view as a {parts}.{reason}", given.path));
    }
    placed
}

impl DraftView {
    fn end(&self) -> End<'_> {
        End { view: &self.view, aliases: &self.aliases }
    }
}

/// How many rows of the file link these two views. `None` where it is more likely to be something else.
fn rows_linking(given: &Given, ends: [End; 2], lists_classes: bool) -> Option<usize> {
    let entities = ends.map(|end| end.view.entity);
    let raw = given.read(|source, input| formats::read_known(source, entities, &[], input)).ok()?;
    let across = Resolved::of(&raw, ends, AS_WRITTEN);
    across.ensure_overlap(&raw, ends, None).ok()?;
    // A mechanism such as `FLT3` can be spelt like a gene, and a network lies within one view.
    let is_guess = raw.by_position && lists_classes;
    let rows_within = |end: End| Resolved::of(&raw, [end, end], AS_WRITTEN).rows().len();
    let most_within = ends.into_iter().map(rows_within).max()?;
    let rows = across.rows().len();
    (!is_guess && rows > most_within).then_some(rows)
}

impl Placed {
    fn add_samples(&mut self, given: &Given, remarks: &mut Vec<String>) -> bool {
        let Some(mut table) = given.as_sample_table().filter(|table| table.raw.columns.len() > 1) else { return false };
        let sample_lists = self.sample_lists.iter().collect_vec();
        table.mend_header(&sample_lists);
        let candidates = table.candidates();
        let Some(choice) = id_columns::choose(&candidates, &sample_lists) else { return false };
        // Any table's row numbers join samples that are numbered.
        let is_coincidence =
            choice.candidate.standing == Standing::RowNumber && table.raw.lines.len() > 2 * choice.join.count;
        if !choice.join.is_adequate || is_coincidence {
            return false;
        }
        let column = choice.candidate.column;
        if let Some(rival) = choice.rival {
            remarks.push(format!("Not decided: {}: {}", given.file, table.two_readings([column, rival])));
        }
        let repeats = choice.candidate.standing == Standing::Repeating && !table.raw.repeats_rows;
        let patients = table.raw.columns.iter().filter(|column| formats::vocabulary::SUBJECT_ID.has(&column.name));
        let patients = patients.map(|column| Keys::of(&column.cells)).collect_vec();
        if repeats && let Err(error) = table.into_table(column, &Default::default()) {
            let reason = given.as_matrix.as_ref().map(|reason| format!(" As a matrix: {reason}.")).unwrap_or_default();
            remarks.push(format!(
                "Not placed: {} has several rows for a sample. If each is a measurement, make it a view and set `long`.{reason} \
                 As a sample table: {error:#}",
                given.path
            ));
            return true;
        }
        self.sample_lists.extend(patients);
        self.samples.push(given.path.clone());
        true
    }

    fn add_known(&mut self, given: &Given) -> bool {
        let lists_classes = given.read(formats::lists_classes).unwrap_or(false);
        let mut most_rows = 0;
        let mut best = None;
        for pair in self.views.iter().permutations(2) {
            let ends = [pair[0].end(), pair[1].end()];
            let rows = rows_linking(given, ends, lists_classes).unwrap_or(0);
            if rows > most_rows {
                most_rows = rows;
                best = Some(ends.map(|end| end.view.name.clone()));
            }
        }
        let Some(between) = best else { return false };
        let name = new_key(&given.stem(), |key| self.known.contains_key(key));
        self.known.insert(name, DraftKnown { between, path: given.path.clone() });
        true
    }

    fn add_prior(&mut self, given: &Given) -> bool {
        let mut best = self.best_view(given, PriorKind::Regulation);
        if best.is_none() && given.read(formats::lists_classes).unwrap_or(false) {
            best = self.best_view(given, PriorKind::Mechanism);
        }
        let Some((v, relations)) = best else { return false };
        let is_taxonomy = given.read(Table::read).is_ok_and(|table| formats::read_lineages(&table, None).is_some());
        let draft = &mut self.views[v];
        let kind = match relations {
            Relations::Mechanism(_) if is_taxonomy => "taxonomy",
            Relations::Mechanism(_) => "mechanism",
            _ if draft.view.entity == Entity::Gene && !given.is_called(&UNDIRECTED) => "regulation",
            _ => "similarity",
        };
        if is_taxonomy {
            draft.settings.entry("names").or_insert_with(|| given.path.clone());
        }
        draft.priors.push(format!("{{ kind = \"{kind}\", file = {} }}", given.path));
        true
    }

    /// The view in which the file, read as a prior of this kind, has the most relations, and those.
    fn best_view(&self, given: &Given, kind: PriorKind) -> Option<(usize, Relations)> {
        let raw =
            given.read(|source, input| formats::read_prior(source, kind, &PriorOptions::default(), input)).ok()?;
        let matched = |(v, draft): (usize, &DraftView)| {
            let prior =
                priors::matched(raw.clone(), &PriorSpec::default(), &draft.view, &draft.aliases, &mut Input::default());
            Some((v, prior.ok()?))
        };
        let (v, prior) = self.views.iter().enumerate().filter_map(matched).max_by_key(|(_, prior)| prior.len())?;
        Some((v, prior.relations))
    }

    /// A table such as HGNC's gives both the aliases and the names of every view that it matches.
    fn add_names(&mut self, given: &Given) -> bool {
        let Ok(table) = given.read(Table::read) else { return false };
        let aliases = formats::read_aliases(&table);
        let lists_links = 2 * table.cells(table.first_two()[0]).unique().count() <= table.height();
        let mut is_placed = false;
        for draft in &mut self.views {
            let may_give_aliases = aliases.is_recognised && !lists_links && !draft.settings.contains_key("aliases");
            if may_give_aliases && draft.aliases.add(&aliases, &draft.view, &mut Input::default()) > 0 {
                draft.settings.insert("aliases", given.path.clone());
                is_placed = true;
            }
            let may_give_names = names::are_listed_in(&table) && !draft.settings.contains_key("names");
            if may_give_names && names::apply(&table, Vec::new(), &mut draft.view) > 1 {
                draft.settings.insert("names", given.path.clone());
                is_placed = true;
            }
        }
        is_placed
    }
}
