//! Messages, progress and questions.

use crate::study::Input;
use crate::table::{Format, Section, write_sections};
use crate::work::Workplace;
use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{BufWriter, IsTerminal, Stdout, Write, stderr, stdin, stdout};

/// Users' text can hold terminal escapes, so control characters do not get through.
pub fn say(message: &str) {
    let _ = writeln!(stderr(), "{}", message.replace(|c: char| c.is_control() && c != '\n', " "));
}

pub fn out() -> BufWriter<Stdout> {
    BufWriter::with_capacity(1 << 16, stdout())
}

/// Like [`out`], for data that may be binary.
pub fn out_as(format: Format) -> Result<BufWriter<Stdout>> {
    ensure!(
        format != Format::Xlsx || !stdout().is_terminal(),
        "a workbook cannot be shown here. Send it to a file with > results.xlsx"
    );
    Ok(out())
}

pub fn print(text: &str) -> Result<()> {
    Ok(writeln!(stdout(), "{}", text.trim_end())?)
}

pub fn print_table(section: &Section, format: Format) -> Result<()> {
    section.write(format, &mut out_as(format)?)
}

pub fn print_sections(sections: &[Section], format: Format) -> Result<()> {
    write_sections(sections, format, &mut out())
}

/// What was read from each file, and what was left out.
pub fn account(inputs: &[Input]) -> String {
    let one = |input: &Input| {
        format!("{} ({}): {}", input.file, input.role, input.summary)
            + &input.notes.iter().flat_map(|note| ["\n  ", note]).collect::<String>()
    };
    itertools::Itertools::join(&mut inputs.iter().map(one), "\n").replace(|c: char| c.is_control() && c != '\n', " ")
}

pub fn confirm(action: &str, yes: bool) -> Result<()> {
    if yes {
        return Ok(());
    }
    ensure!(stdin().is_terminal(), "this would {action}. Add --yes to go ahead");
    write!(stderr(), "This will {action}. Go ahead? [y/N] ")?;
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing was deleted");
    Ok(())
}

/// A bar on a terminal; in a log, a line for each stage with its time.
pub struct Progress(ProgressBar, std::time::Instant);

impl Progress {
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{msg:13} {bar:30} {percent:>3}% {elapsed}").expect("a valid template");
        Self(
            ProgressBar::new(0).with_style(style).with_finish(indicatif::ProgressFinish::AndClear),
            std::time::Instant::now(),
        )
    }
}

impl Workplace for Progress {
    fn stage(&self, name: &str, steps: usize) {
        if self.0.is_hidden() {
            return say(&format!("[{:6.2} s] {name}", self.1.elapsed().as_secs_f64()));
        }
        self.0.reset();
        self.0.set_length(steps as u64);
        self.0.set_message(name.to_owned());
        self.0.enable_steady_tick(std::time::Duration::from_millis(500));
    }

    fn step_done(&self) {
        self.0.inc(1);
    }

    fn finish(&self) {
        self.0.finish_and_clear();
    }
}
