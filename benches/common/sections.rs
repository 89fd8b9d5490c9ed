//! Runs the sections of a benchmark that the command line names, or all of them.

/// A name for the command line, and what it measures.
pub type Section = (&'static str, fn());

pub fn run(sections: &[Section]) {
    omilink::numeric::use_threads(None).unwrap();
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, measure) in sections {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("\n## {name}");
            measure();
        }
    }
}
