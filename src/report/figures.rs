//! Runs the page's own drawing code in QuickJS, so that a script gets the same figures without a web browser.

use crate::files;
use anyhow::{Result, anyhow};
use rquickjs::{CatchResultExt, Context, Runtime};
use std::path::{Path, PathBuf};

#[derive(serde::Deserialize)]
struct Drawn {
    /// Letters, digits and hyphens, then `.svg`.
    file: String,
    svg: String,
}

fn draw(data: &str, script: &str) -> Result<Vec<Drawn>> {
    let runtime = Runtime::new()?;
    let drawn: String = Context::full(&runtime)?.with(|context| {
        let run = || {
            context.globals().set("data", context.json_parse(data)?)?;
            context.eval(format!("{script}\nJSON.stringify(figureFiles(allFigures()))"))
        };
        run().catch(&context).map_err(|error| anyhow!("cannot draw the figures: {error}"))
    })?;
    Ok(serde_json::from_str(&drawn)?)
}

pub fn write(data: &str, script: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    files::create_folder(folder)?;
    let save = |figure: Drawn| {
        let path = folder.join(figure.file);
        files::write_result(&path, &figure.svg).map(|()| path)
    };
    draw(data, script)?.into_iter().map(save).collect()
}
