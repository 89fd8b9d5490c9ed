//! Runs the sections of a benchmark that the command line names, or all of them.

use itertools::Itertools;

/// A name for the command line, and what it measures.
pub type Section = (&'static str, fn());

/// Only the `simulated` ones can do without `OMILINK_DATA`.
pub fn run(sections: &[Section], simulated: &[&str]) {
    omilink::internal::numeric::use_threads(None).unwrap();
    let wanted = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect_vec();
    let names = sections.iter().map(|&(name, _)| name).collect_vec();
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("error: there is no section `{unknown}`. Choose from {}", names.join(", "));
        std::process::exit(2);
    }
    let has_data = std::env::var_os("OMILINK_DATA").is_some();
    let mut skipped = Vec::new();
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|word| word == name);
    for &(name, measure) in sections.iter().filter(|(name, _)| is_wanted(name)) {
        if has_data || simulated.contains(&name) {
            println!("\n## {name}");
            measure();
        } else {
            skipped.push(name);
        }
    }
    if !skipped.is_empty() {
        println!("\nSkipped, for want of the real studies in OMILINK_DATA: {}.", skipped.join(", "));
    }
}
