//! The report, in headless Chromium.

use crate::harness::*;
use serde_json::Value;

const ODD_IDS: [&str; 2] = ["<b>x</b>", "\"</script><img src=x onerror=alert(1)>"];

/// Opens the report, runs `probe` in it, and returns what that gives, with any script errors.
pub fn inspect(lab: &Lab, run: &str, probe: &str) -> Option<Value> {
    let page = std::fs::read_to_string(lab.out(&["report", run]).trim()).unwrap();
    assert!(!page.contains("src=\"http") && !page.contains("href=\"http"));
    let watch = "<script>const errors = []; onerror = (message) => errors.push(message);</script></head>";
    let answer = format!(
        "<script>const all = (selector) => [...document.querySelectorAll(selector)];
         const found = {{ errors, markup: all('main b, main img').length, figures: all('figure svg').length,
                         broken: /NaN|undefined|Infinity/.test(main.innerHTML), ...(() => {{ {probe} }})() }};
         document.title = 'FOUND' + encodeURIComponent(JSON.stringify(found));</script></body>"
    );
    lab.write("probed.html", page.replacen("</head>", watch, 1).replacen("</body>", &answer, 1));
    let mut chromium = lab.program("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
    ]);
    chromium
        .args(["--disable-sync", "--user-data-dir=profile", "--dump-dom"])
        .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    let output = chromium.arg(lab.path("probed.html")).output().ok().or_else(|| {
        assert!(std::env::var_os("CI").is_none(), "CI must have chromium");
        skipped("chromium is not on PATH")
    })?;
    let dom = succeeded(output).0;
    let encoded = dom.split("<title>FOUND").nth(1).expect("the probe ran").split('<').next().unwrap();
    let found: Value =
        serde_json::from_str(&url::form_urlencoded::parse(encoded.as_bytes()).next().unwrap().0).unwrap();
    assert!(found["errors"] == serde_json::json!([]) && found["markup"] == 0 && found["broken"] == false, "{found}");
    Some(found)
}

fn lab() -> Lab {
    let (lab, mut simulated) = (Lab::new(), small("<b>study</b>").generate());
    simulated.study.views[1].features.iter_mut().zip(ODD_IDS).for_each(|(feature, id)| *feature = id.into());
    let level = |s: usize| f64::from(simulated.study.views[1].values[(0, s)] + 9.0).into();
    simulated.study.samples.columns.insert("level".into(), (0..80).map(level).collect());
    simulated
        .study
        .samples
        .columns
        .insert("<b>kind</b>".into(), (0..80).map(|s| format!("<b>{}</b>", s % 3).into()).collect());
    lab.hold(&simulated);
    lab
}

#[test]
fn the_links_page_searches_sorts_plots_saves_and_keeps_ids_as_text() {
    let probe = "const column = (j) => all('.links tbody tr').map((row) => row.cells[j].textContent);
        const targetsOf = (text) => { const box = all('#search')[0]; box.value = text; box.oninput(); return [...new Set(column(2))]; };
        all('.links th')[6].click();
        const correlations = column(6).map(Number), targets = [targetsOf('</scr' + 'ipt>'), targetsOf('<b>')];
        all('.links tbody tr')[0].click();
        let saved; URL.createObjectURL = (blob) => { saved = blob; return '#'; }; HTMLAnchorElement.prototype.click = () => {};
        all('figure button')[0].click();
        const plot = all('figure svg')[0];
        return { correlations, targets, points: plot.querySelectorAll('circle').length, axes: plot.textContent, saved: saved.type, nodes: all('.node').length };";
    let lab = lab();
    let Some(found) = inspect(&lab, &lab.links("study.toml", &["--links", "associated"]), probe) else { return };
    assert_eq!(found["targets"], serde_json::json!([[ODD_IDS[1]], [ODD_IDS[0]]]));
    assert!(found["correlations"].as_array().unwrap().iter().map(|r| r.as_f64().unwrap()).is_sorted());
    assert!(
        found["points"] == 80
            && found["saved"] == "image/svg+xml"
            && found["figures"] == 5
            && found["nodes"].as_u64().unwrap() > 3,
        "{found}"
    );
    assert_mentions(found["axes"].as_str().unwrap(), &[ODD_IDS[0]]);
}

#[test]
fn the_page_of_direct_links_lists_them_and_each_module_whole() {
    let probe = "return { targets: all('.links tbody tr').map((row) => row.cells[2].textContent),
        modules: all('.tall').pop().textContent };";
    let lab = lab();
    let run = lab.links("study.toml", &[]);
    let Some(found) = inspect(&lab, &run, probe) else { return };
    let links = lab.rows(&["export", "pairs", &run]);
    assert_eq!(found["targets"].as_array().unwrap()[..10], column(&links, "target")[..10]);
    assert_mentions(found["modules"].as_str().unwrap(), &column(&lab.rows(&["export", "modules", &run]), "name"));
}

#[test]
fn the_page_of_a_contrast_plots_both_groups_and_a_replication_is_shown() {
    let lab = lab();
    let run = lab.out(&["contrast", "study.toml", "--by", "<b>kind</b>", "<b>0</b>", "<b>1</b>"]);
    let probe = "return { heads: all('.links th').map((head) => head.textContent).join(),
        clouds: [...all('figure svg')[0].querySelectorAll('g')].map((cloud) => cloud.children.length) };";
    let Some(found) = inspect(&lab, run.trim(), probe) else { return };
    assert_mentions(found["heads"].as_str().unwrap(), &["difference,<b>0</b>,<b>1</b>"]);
    assert_eq!(found["clouds"], serde_json::json!([27, 27]));

    let run = lab.links("study.toml", &["--links", "associated"]);
    let tested = lab.rows(&["replicate", &run, "study.toml"]).len();
    let found = inspect(&lab, &run, "return { rows: all('.finding tr').length };").unwrap();
    assert_eq!(found["rows"], tested + 1);
}

#[test]
fn the_predictions_page_draws_every_kind_of_target() {
    let lab = lab();
    let kinds: [(&str, &[&str], &str); 4] = [
        ("response", &[], "Calibration"),
        ("<b>kind</b>", &[], "all classes pooled"),
        ("level", &[], "observed level"),
        ("level", &["--event", "response"], "higher half of risk"),
    ];
    for (target, more, expected) in kinds {
        let run = lab.predictions("study.toml", target, &[more, &["--folds", "2"]].concat());
        let Some(found) = inspect(&lab, &run, "return { text: all('svg').map((svg) => svg.textContent).join() };")
        else {
            return;
        };
        assert_mentions(found["text"].as_str().unwrap(), &[expected, "genes alone", "importance"]);
    }
}
