//! A run folder is private, and is checked before it is believed.

use crate::harness::*;
use crate::stored::fixture;

fn copy_of(lab: &Lab, run: &str) {
    for file in ["run.json", "study.msgpack", "model.msgpack"] {
        lab.write(&format!("copy/{file}"), std::fs::read(lab.path(run).join(file)).unwrap());
    }
}

#[test]
fn a_damaged_file_or_another_runs_model_is_refused_in_each_format() {
    let lab = Lab::new();
    lab.hold(&small("verified").generate());
    lab.links("study.toml", &["--out", "first"]);
    lab.links("study.toml", &["--out", "second", "--seed", "2"]);
    for (run, other) in [("first".to_owned(), "second".to_owned()), (fixture("bayrel"), fixture("deepimv"))] {
        copy_of(&lab, &run);
        lab.out(&["export", "pairs", "copy"]);
        let mut study = std::fs::read(lab.path("copy/study.msgpack")).unwrap();
        // Inside the first view's values, where nothing but a checksum can notice.
        study[2000..2100].fill(0);
        lab.write("copy/study.msgpack", study);
        assert_mentions(&lab.error(&["export", "pairs", "copy", "--all"]), &["study.msgpack is damaged"]);
        copy_of(&lab, &run);
        lab.write("copy/model.msgpack", std::fs::read(lab.path(&other).join("model.msgpack")).unwrap());
        assert_mentions(&lab.error(&["publish", "copy"]), &["model.msgpack", "another run"]);
    }
}

#[test]
fn a_run_folder_is_private_and_its_path_can_be_used_again() {
    use std::os::unix::fs::PermissionsExt;
    let lab = Lab::new();
    lab.hold(&small("reused").generate());
    let first = lab.links("study.toml", &["--out", "run"]);
    lab.out(&["report", "run"]);
    for path in ["home", "run", "run/study.msgpack", "run/model.msgpack", "run/links.tsv", "run/report.html"] {
        assert_eq!(std::fs::metadata(lab.path(path)).unwrap().permissions().mode() & 0o077, 0, "{path}");
    }
    std::fs::remove_dir_all(lab.path("run")).unwrap();
    let second = lab.links("study.toml", &["--out", "run", "--seed", "2"]);
    assert_mentions(&lab.error(&["runs", "show", &first]), &["nor the id of a run"]);
    for out in [&["--out", "elsewhere"][..], &[]] {
        assert_eq!(lab.links("study.toml", out), first);
        for id in [&first, &second] {
            assert_eq!(lab.json(&["runs", "show", id])["id"], **id);
        }
        let _ = std::fs::remove_dir_all(lab.path("elsewhere"));
    }
}

#[test]
fn a_run_whose_manifest_is_damaged_can_be_trained_again_or_deleted() {
    let lab = Lab::new();
    lab.hold(&small("torn").generate());
    let id = lab.links("study.toml", &[]);
    let own = format!("home/runs/{id}");
    for (folder, out) in [(own.as_str(), &[][..]), ("chosen", &["--out", "chosen"])] {
        let damage = || lab.edit(&format!("{folder}/run.json"), |text| text[..100].to_owned());
        for given in [id.as_str(), folder] {
            lab.links("study.toml", out);
            damage();
            assert_mentions(&lab.error(&["evaluate", given]), &["run.json is damaged"]);
            assert_eq!(lab.links("study.toml", out), id);
            assert!(!lab.rows(&["export", "pairs", given]).is_empty());
            damage();
            assert_mentions(&lab.rows(&["runs", "list"])[0]["note"], &["damaged"]);
            lab.out(&["runs", "delete", given, "--yes"]);
            assert!(lab.rows(&["runs", "list"]).is_empty() && !lab.path(&own).exists());
        }
    }
    lab.write("foreign/run.json", "another program's");
    lab.error(&["train", "bayrel", "study.toml", "--out", "foreign"]);
    assert_eq!(lab.read("foreign/run.json"), "another program's");
}
