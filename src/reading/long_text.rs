//! Text that the graph indexes has a limit, which `check` must meet before `import` does.

use crate::account::Input;
use crate::limits::INDEXED_BYTES;
use crate::study::{Relations, Study};
use crate::wording::examples;
use anyhow::{Result, ensure};

/// Shortens the display names that are too long, and refuses other such text, since that identifies something.
pub fn fit_for_the_graph(study: &mut Study) -> Result<()> {
    for view in &mut study.views {
        let role = format!("view {}", view.name);
        if let Some(input) = study.inputs.iter_mut().find(|input| input.role == role) {
            shorten(&mut view.names, input);
        }
        ensure_short(&format!("{role}: the feature"), &view.features)?;
        for prior in &view.priors {
            if let Relations::Mechanism(members) = &prior.relations {
                ensure_short(&format!("a prior of {role}: the class"), members.iter().map(|member| &member.class))?;
            }
        }
    }
    ensure_short("the sample", &study.samples.ids)?;
    ensure_short("the name of the sample column", study.samples.columns.keys())?;
    for name in study.samples.columns.keys() {
        ensure!(!name.contains('\0'), "the name of the sample column {name:?} has a zero byte. Remove that");
    }
    Ok(())
}

fn shorten(names: &mut [String], input: &mut Input) {
    let mut shortened = Vec::new();
    for name in names.iter_mut().filter(|name| name.len() > INDEXED_BYTES) {
        name.truncate(name.floor_char_boundary(INDEXED_BYTES));
        shortened.push(name);
    }
    input.count(&format!("names cut to {INDEXED_BYTES} bytes"), shortened);
}

fn ensure_short<'a>(what: &str, texts: impl IntoIterator<Item = &'a String>) -> Result<()> {
    for text in texts {
        ensure!(
            text.len() <= INDEXED_BYTES,
            "{what} {} is longer than the limit of {INDEXED_BYTES} bytes. Shorten it",
            examples([text])
        );
    }
    Ok(())
}
