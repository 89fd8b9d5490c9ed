//! Whether an id means the same thing in two studies. `TP53` does; `OTU_1` is only a place in one table.

use super::Entity;
use super::words::pattern;
use regex::Regex;
use std::sync::LazyLock;

/// As StringTie, Cufflinks, Trinity and miRDeep number what they assemble.
static ASSEMBLED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^((MSTRG|STRG|XLOC|TCONS|CUFF)[._]\d|TRINITY_|novel.*\d|(feature|cluster|contig|unigene)[ _.-]?\d+$)")
});
/// As clustering and peak picking number what they find. XCMS writes `M123T45`.
static FOUND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^((z?otu|asv|sv|seq|denovo|bin|mag|contig|cluster|peak|feature|ft|unknown|row)[ _.-]?\d+|M\d+T\d+.*)$",
    )
});
/// Unlike a gene's symbol, which is in capitals.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([a-z]+|G|P|Gene|Protein)[ _.-]?\d+$"));
/// HMDB, ChEBI, ChEMBL, DrugBank, KEGG and Illumina's methylation probes.
static ACCESSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^((HMDB|CHEBI:|CHEMBL)\d+|(DB|C|D|K)\d{5}|cg\d{8})$"));
/// A database and its number: Ensembl, HMDB, ChEBI, ChEMBL, DrugBank, dbSNP and Illumina's methylation probes.
static NUMBER_IN_DATABASE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(ENS[A-Z]+|HMDB|CHEBI:|CHEMBL|DB|rs|cg)0*(\d+)(?:\.\d+)?$"));
/// Sites, transcripts and array probes, which are named after their gene, and sequence variants and their checksums,
/// which are named after their genus.
static PART: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^((cg|rs|ENS[A-Z]*T|ILMN_|[NX][MR]_)\d.*|.+_at|[ACGTUN]{40,}|[0-9a-f]{32})$"));
/// A lineage that ends in an unnamed taxon, which is named after the rank above.
static UNCLASSIFIED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)[;|][^;|]*(__|(uncultured|unclassified|unidentified|unknown)[^;|]*);?$"));

/// All that the graph's studies call one thing.
pub struct Synonyms {
    pub entity: Entity,
    pub spellings: Vec<String>,
}

/// A feature as one view has it.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub entity: Entity,
    pub id: &'a str,
    /// The id, where the view gives no name.
    pub name: &'a str,
}

impl<'a> Named<'a> {
    fn is_gene_product(&self) -> bool {
        matches!(self.entity, Entity::Gene | Entity::MicroRna | Entity::Protein)
    }

    fn is_number(&self) -> bool {
        self.id.bytes().all(|byte| byte.is_ascii_digit())
    }

    pub fn has_name(&self) -> bool {
        self.name != self.id
    }

    /// Whether the id means nothing outside its own view.
    pub fn is_local(&self) -> bool {
        if self.is_gene_product() {
            return ASSEMBLED.is_match(self.id);
        }
        FOUND.is_match(self.id) || (self.is_number() && !self.has_name())
    }

    /// The name, unless it is the id again, or as local as an id can be.
    pub fn public_name(&self) -> Option<&'a str> {
        let as_id = Self { id: self.name, ..*self };
        (self.has_name() && !as_id.is_local()).then_some(self.name)
    }

    /// Those of its id and name that say what it is without the other. The `1003` of a named drug does not.
    pub fn telling_spellings(self) -> impl Iterator<Item = &'a str> {
        self.is_same_as(self.id).then_some(self.id).into_iter().chain(self.public_name())
    }

    /// Whether it is only a part of what its name stands for.
    pub fn is_part_of_its_name(&self) -> bool {
        // As the phosphosite `EGFR_Y1068`, named EGFR.
        let is_site = self.id.strip_prefix(self.name).is_some_and(|rest| rest.starts_with(['_', ':', '-']));
        is_site || PART.is_match(self.id) || UNCLASSIFIED.is_match(self.id)
    }

    /// Whether one database lists the two apart, so that they differ whatever they are called.
    pub fn has_other_accession_than(&self, other: Named) -> bool {
        match [self.id, other.id].map(|id| NUMBER_IN_DATABASE.captures(id)) {
            [Some(ours), Some(theirs)] => ours[1] == theirs[1] && ours[2] != theirs[2],
            _ => false,
        }
    }

    /// Whether another study's feature of the same id may be another thing. A name on one side only says nothing.
    pub fn may_differ_from(&self, other: Named) -> bool {
        let is_renamed = self.has_name() && other.has_name() && !self.is_same_as(other.name);
        self.is_local() || other.is_local() || is_renamed
    }

    /// Whether another view, which calls the same id `other_name`, means the same thing by it.
    pub fn is_same_as(&self, other_name: &str) -> bool {
        if self.is_local() {
            return false;
        }
        let is_symbol = self.is_gene_product() && !self.is_number() && !NUMBERED.is_match(self.id);
        let has_same_name = || self.entity.substance_key(self.name) == self.entity.substance_key(other_name);
        if is_symbol || ACCESSION.is_match(self.id) || has_same_name() {
            return true;
        }
        let are_both_named = self.has_name() && other_name != self.id;
        let is_entrez_id = self.entity == Entity::Gene && self.is_number();
        let is_word = !self.id.ends_with(|last: char| last.is_ascii_digit());
        !are_both_named && (is_entrez_id || is_word)
    }
}

#[cfg(test)]
mod tests {
    use super::Entity::*;
    use super::*;

    #[test]
    fn probes_sites_and_unnamed_taxa_are_only_parts_of_their_names() {
        let cases = [
            ("cg00000029", "RBL2", true),
            ("EGFR_Y1068", "EGFR", true),
            ("d__Bacteria;f__Lachnospiraceae;g__", "Lachnospiraceae", true),
            ("d__Bacteria;f__Lachnospiraceae;g__Blautia", "Blautia", false),
            ("ENSG00000141510", "TP53", false),
        ];
        for (id, name, expected) in cases {
            assert_eq!(Named { entity: Feature, id, name }.is_part_of_its_name(), expected, "{id}");
        }
    }

    #[test]
    fn public_ids_are_shared_and_running_numbers_are_not() {
        let cases = [
            (Gene, "TP53", "TP53", "tumour protein p53", true),
            (Gene, "BIN1", "BIN1", "BIN1", true),
            (Gene, "ENSG00000141510", "TP53", "P53", true),
            (Gene, "7157", "7157", "TP53", true),
            (Gene, "1", "EGFR", "TP53", false),
            (Gene, "g1", "g1", "TP53", false),
            (Gene, "MSTRG.12", "MSTRG.12", "MSTRG.12", false),
            (Microbe, "OTU_1", "Bacteroides", "Bacteroides", false),
            (Microbe, "Otu0001", "Otu0001", "Otu0001", false),
            (Microbe, "Rothia dentocariosa", "Rothia dentocariosa", "Rothia dentocariosa", true),
            (Metabolite, "17", "17", "17", false),
            (Metabolite, "M123T45", "M123T45", "M123T45", false),
            (Metabolite, "m1", "lactate", "acetate", false),
            (Metabolite, "m1", "butyrate", "Butyric acid", true),
            (Metabolite, "lactate", "lactate", "L-lactic acid", true),
            (Metabolite, "HMDB0000190", "lactate", "L-lactic acid", true),
            (Drug, "1003", "Camptothecin", "camptothecin", true),
            (Drug, "1003", "Camptothecin", "Aspirin", false),
        ];
        for (entity, id, name, other_name, expected) in cases {
            assert_eq!(Named { entity, id, name }.is_same_as(other_name), expected, "{id}: {name}, {other_name}");
        }
    }
}
