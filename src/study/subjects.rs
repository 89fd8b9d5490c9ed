//! Which samples come from one subject, and so are not independent.

use super::{Samples, Study};
use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Subjects {
    /// The sample ids of each subject that has several, in the order of time where that is known.
    pub repeated: Vec<Vec<String>>,
    /// The sample column that names them, if one does.
    pub column: Option<String>,
}

impl Subjects {
    /// The places among `ids` of each subject's samples, in the order of time. Every place is in one.
    pub fn among(&self, ids: &[&str]) -> Vec<Vec<usize>> {
        let mut places: HashMap<&str, usize> = ids.iter().copied().zip(0..).collect();
        let mut subjects = Vec::new();
        for samples in &self.repeated {
            subjects.push(samples.iter().filter_map(|id| places.remove(id.as_str())).collect_vec());
        }
        subjects.retain(|samples| !samples.is_empty());
        subjects.extend(places.into_values().map(|place| vec![place]));
        subjects.sort();
        subjects
    }

    /// What was found, and how to override it. `None` where every sample stands alone.
    pub fn describe(&self) -> Option<String> {
        let column = self.column.as_ref()?;
        Some(format!("{} subjects have several samples, by the column {column}", self.repeated.len()))
    }
}

impl Study {
    pub fn subjects(&self) -> Result<Subjects> {
        let declared = self.plan.subject.as_deref().unwrap_or("subject");
        let Ok(column) = self.samples.column(declared) else { return Ok(Subjects::default()) };
        let mut by_label = BTreeMap::<String, Vec<String>>::new();
        for (id, value) in self.samples.ids.iter().zip(column) {
            if let Some(label) = Samples::label(value) {
                by_label.entry(label).or_default().push(id.clone());
            }
        }
        let repeated = by_label.into_values().filter(|samples| samples.len() > 1).collect_vec();
        Ok(Subjects { column: (!repeated.is_empty()).then(|| declared.to_owned()), repeated })
    }
}
