//! A run's links in plain words.

use crate::links::direct::{DirectLinks, Reason};
use crate::links::modules::Module;
use crate::links::{Answer, Block, Model, Question, Status, Treatment};
use crate::study::{Study, Transform, examples};
use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;

/// Module links, or modules, that are named where they are all that was found.
const MODULES_NAMED: usize = 3;

pub fn lines(study: &Study, model: &Model) -> Result<Vec<String>> {
    let mut lines = vec![headline(model)];
    if model.selection.passing == 0 {
        lines.extend(modules(study, model, MODULES_NAMED));
        lines.extend(model.blocks.iter().filter_map(|block| reach(study, model, block)));
        lines.extend(kept_links(study, model));
    } else {
        lines.extend(kept_links(study, model));
        lines.extend(modules(study, model, 1));
    }
    for block in &model.blocks {
        lines.extend(method(study, model, block)?);
    }
    let counted = study.views.iter().filter(|view| view.transform == Transform::Clr).map(|view| &view.name).join(", ");
    if !counted.is_empty() {
        lines.push(format!("Read as counts or proportions, and adjusted for each sample's total: {counted}."));
    }
    if let Some(learned) = &model.learned {
        let count = learned.known.links.len();
        let name = &learned.known.name;
        lines.push(format!(
            "The affinity learnt from the {count} links of {name}, which therefore never count as confirmation."
        ));
    }
    Ok(lines)
}

pub fn figures(model: &Model) -> IndexMap<String, Option<f64>> {
    let selection = &model.selection;
    let counts = [
        ("pairs", selection.pairs as usize),
        ("passing", selection.passing as usize),
        ("inferred", selection.count(Status::Inferred)),
        ("candidates", selection.count(Status::Candidate)),
        ("modules", model.modules.modules.len()),
        ("module_links", model.modules.links.len()),
    ];
    counts.into_iter().map(|(name, count)| (name.to_owned(), Some(count as f64))).collect()
}

fn headline(model: &Model) -> String {
    let pairs = model.selection.pairs;
    let fdr = model.settings.fdr;
    let question = match model.settings.links {
        Question::Direct => "as a direct link: beyond the covariates, the hidden factors and the other partners",
        Question::Associated => "as an association: dependent at all, given the covariates",
    };
    match model.selection.passing {
        0 => format!("No pair of the {pairs} passes the false discovery rate of {fdr} {question}."),
        passing => format!("{passing} of {pairs} pairs pass the false discovery rate of {fdr}, each {question}."),
    }
}

fn kept_links(study: &Study, model: &Model) -> Vec<String> {
    let selection = &model.selection;
    let mut lines = Vec::new();
    if let Some(best) = selection.links.first() {
        let [a, b] = model.ends(best).map(|(view, feature)| examples([&study.views[view].names[feature]]));
        let scores = best.scores;
        lines.push(format!(
            "The best pair is {a} and {b}: probability {}, correlation {:.2}, and {:.2} beyond the hidden factors.",
            crate::table::Cell::from(scores.probability).short(),
            scores.correlation,
            scores.specific_correlation
        ));
    }
    let inferred = selection.count(Status::Inferred) as u64;
    if selection.passing > inferred {
        lines.push(format!(
            "{inferred} are kept as inferred links: those among the {} best of either feature. The cap left out {}; `export pairs --all` has them.",
            model.settings.links_per_feature,
            selection.passing - inferred
        ));
    }
    let signal_sizes = selection.links.iter().filter_map(|link| link.scores.signal).counts_by(|signal| signal.number);
    let shared_signals = signal_sizes.values().filter(|&&members| members > 1).count();
    if shared_signals > 0 {
        lines.push(format!(
            "Signals in which the data cannot tell which of several alike partners is the link: {shared_signals}."
        ));
    }
    let candidates = selection.count(Status::Candidate);
    if candidates > 0 {
        let which = match model.settings.links {
            Question::Direct => {
                "members of signals, and the likeliest of each feature's next best where p < 0.005".to_owned()
            }
            Question::Associated => format!("those among a feature's {} best", model.settings.candidates_per_feature),
        };
        lines.push(format!("{candidates} pairs that do not pass are kept as candidates: {which}. Most are chance; see their probability."));
    }
    lines
}

/// How strong a link would have had to be.
fn reach(study: &Study, model: &Model, block: &Block) -> Option<String> {
    let Answer::Direct(links) = &block.answer else { return None };
    let [a, b] = block.views.map(|v| &study.views[v]);
    let correlation = links.detectable_correlation((a.features.len() * b.features.len()) as u64, model.settings.fdr);
    Some(format!(
        "With {} samples, a direct link between {} and {} needs a specific correlation of about {correlation:.2} to be found. \
         For weaker, shared dependence, set links = \"associated\".",
        block.samples, a.name, b.name
    ))
}

fn modules(study: &Study, model: &Model, named: usize) -> Vec<String> {
    let catalogue = &model.modules;
    let name = |place: usize| module_name(study, place + 1, &catalogue.modules[place]);
    let mut lines = vec![match (catalogue.modules.len(), catalogue.links.len()) {
        (0, _) => "No group of features follows one signal.".to_owned(),
        (modules, 0) => {
            format!("{modules} modules of features each follow one signal. None is linked to a module of another view.")
        }
        (modules, links) => {
            format!("{modules} modules of features each follow one signal. Links between modules: {links}.")
        }
    }];
    for link in catalogue.links.iter().take(named) {
        let way = if link.correlation > 0.0 { "rises with" } else { "falls with" };
        lines.push(format!(
            "{} {way} {}: correlation {:.2}.",
            name(link.source),
            name(link.target).replacen('M', "m", 1),
            link.correlation
        ));
    }
    if catalogue.links.is_empty() && !catalogue.modules.is_empty() {
        lines.push(format!("The largest: {}.", (0..catalogue.modules.len().min(named)).map(name).join("; ")));
    }
    lines
}

fn module_name(study: &Study, number: usize, module: &Module) -> String {
    let view = &study.views[module.view];
    let members = examples(module.members.iter().map(|member| &view.names[member.feature]));
    let tracks = module.tracks.as_ref().map(|tracked| format!("; it tracks {tracked}")).unwrap_or_default();
    format!("Module {number} ({} {}: {members}{tracks})", module.members.len(), view.name)
}

/// What was compared, and how.
fn method(study: &Study, model: &Model, block: &Block) -> Result<Vec<String>> {
    let [a, b] = block.views.map(|v| &study.views[v].name);
    let mut lines = match &block.answer {
        Answer::Direct(links) => direct_method(study, block, links),
        Answer::Associated(associations) => {
            let mut lines = vec![format!("Compared {a} with {b} in the {} samples that have both.", block.samples)];
            let global = &associations.global;
            if global.dominate() && model.selection.passing > 0 {
                lines.push(format!(
                    "Global factors dominate between {a} and {b}: {} of them explain {:.0}% of the association, so many pairs are linked only \
                     through them. The top of the list is ordered by what is left without them. If they are tissue, subtype or batch, name that \
                     column as a covariate.",
                    global.count(),
                    100.0 * global.share
                ));
            }
            lines
        }
    };
    let treatments = model.covariates.treatments(study, block.views)?;
    if !treatments.is_empty() {
        lines.push(format!("Adjusted for {}.", treatments.iter().map(treatment).join(", ")));
    }
    Ok(lines)
}

fn treatment(Treatment { name, levels, missing }: &Treatment) -> String {
    let kind = levels.map_or("a quantity".to_owned(), |levels| format!("a factor of {levels} levels"));
    match missing {
        0 => format!("{name} ({kind})"),
        _ => format!("{name} ({kind}; the {missing} samples without it form a group of their own)"),
    }
}

fn direct_method(study: &Study, block: &Block, links: &DirectLinks) -> Vec<String> {
    let responses = &study.views[links.roles.responses].name;
    let predictors = &study.views[links.roles.predictors].name;
    let reason = match links.roles.reason {
        Reason::Setting | Reason::Entities => String::new(),
        Reason::Levels => " They explain because their values are discrete;".to_owned(),
        Reason::Size => " They explain because there are more of them;".to_owned(),
        Reason::Name => " Nothing says which should explain which;".to_owned(),
    };
    let remedy =
        if reason.is_empty() { reason } else { format!("{reason} responses = [\"{predictors}\"] turns that round.") };
    let mut lines = vec![format!(
        "Explained {responses} by {predictors}, in the {} samples that have both.{remedy}",
        block.samples
    )];
    if !links.tracked.is_empty() {
        lines.push(format!("Hidden factors, which were allowed for, track {}.", links.tracked.iter().join(", ")));
    }
    if let Some(share) = links.weights.network_share {
        lines.push(format!(
            "By its fitted weight, the prior network of {responses} foresees {:.0}% of their links.",
            100.0 * share
        ));
    }
    for set in &links.weights.expected {
        lines.push(format!(
            "The pairs of {} have {:.1} times the odds of others, as fitted, and never count as confirmation.",
            set.name, set.factor
        ));
    }
    lines
}
