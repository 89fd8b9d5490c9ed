//! What the command line says about itself.

use crate::harness::*;
use itertools::Itertools;

fn subcommands(help: &str) -> impl Iterator<Item = &str> {
    let listing = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    listing.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help")
}

#[test]
fn every_command_has_an_example() {
    let lab = Lab::new();
    let mut pending = vec![Vec::<String>::new()];
    while let Some(words) = pending.pop() {
        let help = lab.out(&words.iter().map(String::as_str).chain(["-h"]).collect_vec());
        let (_, example) = help.rsplit_once("Example").unwrap_or_else(|| panic!("{words:?} has no example"));
        assert_mentions(example, &[&format!("omilink {}", words.join(" "))]);
        pending.extend(subcommands(&help).map(|name| [&words[..], &[name.to_owned()]].concat()));
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let lab = Lab::new();
    let mut child = lab.spawn(&["completions", "bash"]);
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}
