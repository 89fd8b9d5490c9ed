//! The one plain answer to "what of this pair?", and its words.

use super::{Feature, module_name};
use crate::links::Model;
use crate::wording::examples;
use itertools::Itertools;

/// It holds no number, so many pairs share one. Modules are places in the catalogue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    Direct,
    /// Passes in a run of associations.
    Associated,
    /// Passes in a contrast.
    Differs,
    /// One end has a likelier partner, which resembles the other end.
    Rival {
        of: Feature,
        rival: Feature,
    },
    /// One end goes with a whole module, which the other is in or resembles.
    Follows {
        follower: Feature,
        module: usize,
    },
    /// The source's module, the target's, or both, carry the correlation.
    Modules([Option<usize>; 2]),
    /// The correlation shrinks beyond the hidden factors, and no module accounts for that.
    Background,
    Undecided(Doubt),
    Unrelated,
    /// What `Unrelated` is in a contrast.
    Alike,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Doubt {
    Untested,
    /// The pair is likely enough to look at, and does not pass.
    Possible,
    /// Its own test is nominally significant.
    AmongMany,
    /// Its own test is strong in the regression of one view on the other, and not in the reverse.
    OneWay,
    /// Neither interval rules a link in or out.
    Wide,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Associated => "associated",
            Self::Differs => "differs",
            Self::Rival { .. } => "rival",
            Self::Follows { .. } | Self::Modules(_) | Self::Background => "shared",
            Self::Undecided(_) => "too few samples",
            Self::Unrelated => "unrelated",
            Self::Alike => "no difference",
        }
    }

    /// What follows "A and B" in a sentence. `labels` are the study's.
    pub fn words(self, model: &Model, labels: &[Vec<String>]) -> String {
        let name = |(view, feature): Feature| examples([&labels[view][feature]]);
        match self {
            Self::Direct => "are directly linked".into(),
            Self::Associated => "are linked".into(),
            Self::Differs => "are linked differently in the two groups".into(),
            Self::Rival { of, rival } => {
                format!("are explained by a rival, {}, which is a likelier partner of {}", name(rival), name(of))
            }
            Self::Follows { follower, module } => {
                let module = module_name(model, labels, module);
                format!("go together through {module}, which {} follows as a whole", name(follower))
            }
            Self::Modules(modules) => {
                let names = modules.into_iter().flatten().map(|module| module_name(model, labels, module));
                format!("go together through {}", names.format(" and "))
            }
            Self::Background => "go together through broad differences between the samples, or other partners".into(),
            Self::Undecided(doubt) => format!("have too few samples to tell: {}", doubt.words()),
            Self::Unrelated => "are unrelated here, or too weakly related to matter".into(),
            Self::Alike => "show no difference between the two groups".into(),
        }
    }
}

impl Doubt {
    fn words(self) -> &'static str {
        match self {
            Self::Untested => "there is no test of the pair",
            Self::Possible => "a link is possible, but does not pass the false discovery rate",
            Self::AmongMany => "the pair shows something, but too little for a link among so many pairs",
            Self::OneWay => "the link shows when one view is explained by the other, and not the other way round",
            Self::Wide => "no link shows, and none is ruled out",
        }
    }
}
