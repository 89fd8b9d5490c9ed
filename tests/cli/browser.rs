//! The guide and `query --show`, in the real Neo4j Browser.

use crate::chromium::Chromium;
use crate::harness::*;
use crate::queries::explored_lab;
use itertools::Itertools;
use omilink::internal::store::saved_queries;
use serde_json::json;

const GUIDE: &str = "#guide-drawer";
const FRAME: &str = "[data-testid=frame]";

/// Opens a study's guide, logs in, and clicks what the first slide asks for.
fn open_guide(lab: &Lab, study: &str) -> Option<Chromium> {
    let (address, said) = lab.both(&["db", "open", study, "--print", "--browser", &shared_server().browser]);
    assert!(!(address.clone() + &said).contains(&shared_server().password));
    assert_mentions(&said, &["Log in", "paste this", "MATCH (:Study"]);
    let mut browser = Chromium::start()?;
    browser.open(address.trim());
    browser.type_in("[data-testid=password]", &shared_server().password);
    let form =
        browser.evaluate("all('[data-testid=connect]')[0].getBoundingClientRect().bottom + scrollY < innerHeight");
    assert_eq!(form, true, "the form is on screen");
    browser.act("[data-testid=connect]", "click");
    browser.wait_for("document.body.innerText.includes('You are connected')");
    browser.act(&format!("{GUIDE} [data-exec^=style]"), "click");
    browser.act(&format!("{GUIDE} [data-exec^=config]"), "click");
    Some(browser)
}

/// Does `start`, and waits for its frame to show a picture or rows. Returns the names in the picture, or the rows.
fn answer(browser: &mut Chromium, start: impl FnOnce(&mut Chromium)) -> String {
    browser.evaluate(&format!("all('{FRAME}').forEach((frame) => frame.dataset.old = 'yes')"));
    start(browser);
    let fresh = format!("{FRAME}:not([data-old])");
    let shown = format!("{fresh} .node, {fresh} tbody tr");
    browser.wait_for(&format!("all('{shown}').length || /ERROR|no records/.test(all('{fresh}')[0]?.innerText)"));
    let rows = browser.texts(&shown);
    assert!(!rows.is_empty(), "{:?}", browser.texts(&fresh));
    rows.join("\n")
}

fn run_slide(browser: &mut Chromium) -> String {
    answer(browser, |browser| browser.act(&format!("{GUIDE} pre.runnable i"), "click"))
}

/// Returns the next slide's heading.
fn turn_page(browser: &mut Chromium) -> String {
    let heading = format!("all('{GUIDE} h3').at(-1).textContent");
    let before = browser.evaluate(&heading);
    browser.act("[data-testid=guideNextSlide]", "click");
    browser.wait_for(&format!("{heading} !== {before} && {heading}")).as_str().unwrap().into()
}

#[test]
fn every_slide_has_an_answer_and_every_other_query_a_reason() {
    let lab = explored_lab();
    let Some(mut browser) = open_guide(lab, "explored") else { return };
    let mut answered = Vec::new();
    loop {
        let heading = turn_page(&mut browser);
        if heading == "Other questions" {
            break;
        }
        let shown = run_slide(&mut browser);
        assert!(!heading.ends_with("-picture") || !shown.contains('…'), "{heading}: {shown}");
        if heading == "partners" {
            browser.type_in(&format!("{GUIDE} input"), "qsim-drug-07");
            browser.press_enter();
            let partners = lab.rows(&["query", "partners", "study=explored", "feature=qsim-drug-07"]);
            assert_mentions(&run_slide(&mut browser), &column(&partners, "partner"));
        }
        answered.push(heading);
    }
    let left_out = saved_queries().map(|query| query.name).filter(|name| !answered.iter().any(|own| own == name));
    let left_out = left_out.collect_vec();
    // They need a command that this study has not had, a third view, or a feature in two views.
    let of_views = ["chains", "chains-picture", "differential-links", "same-feature-links", "gene-sets"];
    let of_later_questions = ["replication", "cohort-effects", "outcome-features", "mediators", "mediators-picture"];
    assert_eq!(left_out, [of_views, of_later_questions].concat());
    let last_slide = browser.texts(GUIDE).concat();
    assert_mentions(&last_slide, &left_out);
    assert_mentions(&last_slide, &["omilink replicate", "omilink contrast", "omilink enrich"]);
}

#[test]
fn odd_names_stay_text_and_a_shown_query_can_be_pasted() {
    let name = r#"<b>it's</b> "$limit"; one=1 \u0022 {{STYLE}}"#;
    let lab = Lab::with_database();
    lab.hold(&small(name).generate()).out(&["import", "study.toml"]);
    let links = lab.rows(&["export", "pairs", &lab.links(name, &[])]);
    let Some(mut browser) = open_guide(&lab, name) else { return };
    turn_page(&mut browser);
    assert_mentions(&run_slide(&mut browser), &["bayrel"]);
    assert_eq!(turn_page(&mut browser), "links-picture");
    assert_mentions(&run_slide(&mut browser), &[&links[0]["source"], &links[0]["target"]]);

    let shown = lab.out(&["query", "partners", &format!("study={name}"), "limit=1", "--show"]);
    let rows = answer(&mut browser, |browser| {
        browser.act("#monaco-main-editor textarea", "focus");
        browser.evaluate(&format!(
            "{{ const clipboardData = new DataTransfer(); clipboardData.setData('text/plain', {});
               document.activeElement.dispatchEvent(new ClipboardEvent('paste', {{ clipboardData }})); }}",
            json!(shown)
        ));
        browser.act("[data-testid=editor-Run]", "click");
    });
    assert_eq!(rows.matches("\"inferred\"").count(), 1, "{rows}");
}
