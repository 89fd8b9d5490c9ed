//! The time of importing and of publishing, beside Neo4j's driver for Python.

use super::{peer, study, time, versus};
use crate::harness::*;

/// Gives `work` a lab on a new server of `host`, which has done the demo. So no side pays for a cold server, or
/// gains from what the other left.
pub fn on_new_server<T>(host: Lab, work: impl FnOnce(&Lab) -> T) -> T {
    let lab = Lab::using(&host.start_server());
    lab.out(&["demo"]);
    work(&lab)
}

pub fn graph() {
    let path = study("brca");
    let trained = Lab::new();
    let many_links = ["--links", "associated", "--set", "links_per_feature=5000"];
    trained.out(&[&["train", "bayrel", &path][..], &many_links, &["--out", "run"]].concat());
    let run = trained.path("run").display().to_string();
    let links = trained.read("run/links.tsv").lines().count() - 1;

    let [our_import, our_publishing] =
        on_new_server(Lab::new(), |lab| [time(lab, &["import", &path]), time(lab, &["publish", &run])]);
    let [their_import, their_publishing] = on_new_server(Lab::new(), |lab| {
        [peer(lab, &["import", &path]), peer(lab, &["publish", &format!("{run}/links.tsv")])]
    });
    versus("importing brca", &our_import, their_import);
    versus(&format!("publishing {links} links"), &our_publishing, their_publishing);
}
