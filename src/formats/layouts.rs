//! The layouts that the field's programs write. They are data, in `layouts.toml`.

use super::keys::{Axis, LongColumns};
use super::pattern::Pattern;
use super::vocabulary::plain;
use crate::biology::Entity;
use serde::Deserialize;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

/// Programs put their own columns first, and a header can have a million more.
pub(super) const COLUMNS_SEARCHED: usize = 100;

pub static LAYOUTS: LazyLock<Vec<Layout>> = LazyLock::new(|| {
    let mut file: HashMap<String, Vec<Layout>> = toml::from_str(include_str!("layouts.toml")).expect("valid layouts");
    file.remove("layout").expect("a list of layouts")
});

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    pub name: String,
    /// The header has every column of one of these lists.
    recognised_by: Vec<Vec<Pattern>>,
    /// What the features are.
    pub entity: Option<Entity>,
    /// Why this is no matrix, and what to do.
    pub(super) not_a_matrix: Option<String>,
    pub(super) samples_as: Option<Axis>,
    pub(super) id_column: Option<String>,
    /// The first pattern that matches any column chooses them. Its `*` is the sample's id.
    pub(super) sample_columns: Vec<Pattern>,
    pub(super) skip_columns: Vec<Pattern>,
    /// Columns that describe the rows although they may hold numbers, by their [`plain`] names.
    annotations: Vec<Pattern>,
    /// Where given, all other columns describe the rows.
    measurements: Vec<Pattern>,
    /// For an annotation, the cell that stands for an unknown value.
    pub(super) unknown: HashMap<String, String>,
    /// Lines of any shape may stand above the header, which is known by its names.
    pub(super) has_titles: bool,
    /// Rows below the header that describe the columns, by their first cell.
    pub(super) skip_rows: Vec<Pattern>,
    /// Lines above the header describe the columns. The first of these that the file has holds their ids.
    pub(super) stacked_ids: Vec<String>,
    /// Each sample is written as its family, an underscore, and its own id.
    pub(super) has_family_ids: bool,
    pub(super) long: Option<LongColumns>,
    /// In the file of one sample: the first of these that it has.
    pub(super) value_column: Vec<String>,
    /// The file holds one sample, so a view needs many.
    pub(super) is_one_sample: bool,
    /// A feature that the file of one sample does not list was not found in it.
    pub unlisted_is_zero: bool,
    /// A column whose values each mark a matrix of their own.
    pub(super) parts: Option<String>,
    /// One thing has several rows, which repeat what is said of it.
    pub(super) repeats_rows: bool,
    pub(super) leave_out: Vec<RowRule>,
    pub(super) missing: Vec<String>,
    /// Rows that are no features. They outlive the header when scripts merge files, so they apply to every matrix.
    pub not_features: Vec<Pattern>,
}

/// Leaves out the rows whose cell `is` one of some values, or `is_not` any of them. The column may be absent.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RowRule {
    pub column: String,
    is: Vec<Pattern>,
    is_not: Vec<Pattern>,
    pub why: String,
}

impl RowRule {
    pub fn leaves_out(&self, cell: &str) -> bool {
        Pattern::any_matches(&self.is, cell) || (!self.is_not.is_empty() && !Pattern::any_matches(&self.is_not, cell))
    }
}

impl Layout {
    pub(super) fn of(header: &[String]) -> Option<&'static Self> {
        Self::fitting(header).find(|layout| layout.stacked_ids.is_empty())
    }

    /// `names` are those of the annotations of both sides.
    pub(super) fn of_stacked(names: &[String]) -> Option<&'static Self> {
        Self::fitting(names).find(|layout| !layout.stacked_ids.is_empty())
    }

    pub(super) fn describes_rows(&self, column: &str) -> bool {
        let is_no_measurement = !self.measurements.is_empty() && !Pattern::any_matches(&self.measurements, column);
        is_no_measurement || (!self.annotations.is_empty() && Pattern::any_matches(&self.annotations, &plain(column)))
    }

    fn fitting(header: &[String]) -> impl Iterator<Item = &'static Self> {
        let searched = &header[..header.len().min(COLUMNS_SEARCHED)];
        let plain_names: HashSet<String> = searched.iter().map(|name| plain(name)).collect();
        let has_column = move |mark: &Pattern| match mark.literal() {
            Some(name) => plain_names.contains(&plain(name)),
            None => searched.iter().any(|name| mark.matches(name)),
        };
        LAYOUTS.iter().filter(move |layout| layout.recognised_by.iter().any(|marks| marks.iter().all(&has_column)))
    }
}
