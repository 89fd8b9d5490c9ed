//! Taxonomic lineages, as QIIME, SILVA, mothur and MetaPhlAn write them.

use super::numbers::is_missing;
use itertools::Itertools;
use regex::Regex;
use std::collections::BTreeMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rank {
    #[serde(alias = "domain")]
    Kingdom,
    Phylum,
    Class,
    Order,
    Family,
    Genus,
    Species,
    Strain,
}

impl Rank {
    pub const ALL: [Self; 8] =
        [Self::Kingdom, Self::Phylum, Self::Class, Self::Order, Self::Family, Self::Genus, Self::Species, Self::Strain];

    pub fn name(self) -> &'static str {
        match self {
            Self::Kingdom => "kingdom",
            Self::Phylum => "phylum",
            Self::Class => "class",
            Self::Order => "order",
            Self::Family => "family",
            Self::Genus => "genus",
            Self::Species => "species",
            Self::Strain => "strain",
        }
    }

    /// The letter before `__`: the initial, but for a strain, whose `s` is the species'.
    fn letter(self) -> &'static str {
        if self == Self::Strain { "t" } else { &self.name()[..1] }
    }
}

static START: LazyLock<Regex> = LazyLock::new(|| {
    let start = r"^(([dkpcofgs]|sk|D_0)__|(Bacteria|Archaea|Eukaryota|Fungi|Unassigned)(\(\d+\))?[;|])";
    Regex::new(start).expect("a valid pattern")
});
/// A rank's prefix, its name, and mothur's confidence.
static TAXON: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^(?:(\w{0,3}?)__)?"?(.*?)"?(?:\([\d.]+\))?$"#).expect("a valid pattern"));
/// Words that stand where a name is lacking. Taxa that share one have nothing in common.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let words =
        "(?i)uncultured|unclassified|unidentified|unassigned|unknown|incertae.sedis|metagenome|ambiguous.taxa|^other$";
    Regex::new(words).expect("a valid pattern")
});

#[derive(Clone, Debug, Default)]
pub struct Lineage {
    /// Only of the ranks that have one.
    names: BTreeMap<Rank, String>,
}

impl Lineage {
    pub fn is_one(text: &str) -> bool {
        START.is_match(text)
    }

    /// A taxon without a prefix has the rank of its place.
    pub fn parse(text: &str) -> Self {
        let mut lineage = Self::default();
        for (place, taxon) in text.split([';', '|']).enumerate() {
            let Some(parts) = TAXON.captures(taxon.trim()) else { continue };
            let rank = match parts.get(1).map(|prefix| prefix.as_str()) {
                Some("d" | "sk") => Some(Rank::Kingdom),
                Some(letter) if letter.len() == 1 => Rank::ALL.into_iter().find(|rank| rank.letter() == letter),
                _ => Rank::ALL.get(place).copied(),
            };
            if let Some(rank) = rank {
                lineage.set(rank, &parts[2]);
            }
        }
        lineage
    }

    fn set(&mut self, rank: Rank, name: &str) {
        if !is_missing(name) && !PLACEHOLDER.is_match(name) {
            self.names.insert(rank, name.to_owned());
        }
    }

    /// From one cell for each rank, as in DADA2's table.
    pub(super) fn from_ranks<'a>(cells: impl IntoIterator<Item = (Rank, &'a str)>) -> Self {
        let mut lineage = Self::default();
        for (rank, cell) in cells {
            if let Some(parts) = TAXON.captures(cell) {
                lineage.set(rank, &parts[2]);
            }
        }
        lineage
    }

    /// The taxon at a rank, as in `g__Bacteroides`.
    pub fn taxon(&self, rank: Rank) -> Option<String> {
        Some(format!("{}__{}", rank.letter(), self.names.get(&rank)?))
    }

    /// The lineage down to a rank, which tells apart taxa of one name. `None` where that rank has no name.
    pub fn down_to(&self, rank: Rank) -> Option<String> {
        if !self.names.contains_key(&rank) {
            return None;
        }
        Some(self.names.range(..=rank).filter_map(|(&higher, _)| self.taxon(higher)).join(";"))
    }

    /// The lowest name, with its genus where that is a species.
    pub fn short_name(&self) -> Option<String> {
        let (rank, lowest) = self.names.last_key_value()?;
        Some(match self.names.get(&Rank::Genus) {
            Some(genus) if *rank == Rank::Species && !lowest.starts_with(genus) => format!("{genus} {lowest}"),
            _ => lowest.clone(),
        })
    }

    /// The rank of the last taxon that is written, whether or not it has a name.
    pub fn last_rank(text: &str) -> Option<Rank> {
        let taxa = text.trim_end_matches([';', '|']).split([';', '|']).map(str::trim).collect_vec();
        let letter = taxa.last()?.split_once("__").map(|(prefix, _)| prefix);
        Rank::ALL.into_iter().find(|rank| Some(rank.letter()) == letter).or(Rank::ALL.get(taxa.len() - 1).copied())
    }
}
