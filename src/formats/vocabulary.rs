//! What the names of rows and columns tell, whichever program wrote them.

use itertools::Itertools;
use regex::Regex;
use std::sync::LazyLock;

/// A column name without case, spaces and punctuation.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A family of [`plain`] names.
pub struct Words {
    pattern: LazyLock<Regex>,
}

impl Words {
    pub fn has(&self, name: &str) -> bool {
        self.pattern.is_match(&plain(name))
    }
}

/// The pattern matches a whole name, and its white space is only layout.
macro_rules! words {
    ($pattern:literal) => {
        Words { pattern: LazyLock::new(|| Regex::new(concat!("(?x)^(?:", $pattern, ")$")).expect("a valid pattern")) }
    };
}

/// A spreadsheet's last row or column, when it sums up the others.
pub static TOTAL: Words = words!("totals? | grandtotal | sum | mean | average");

/// What R, pandas and people call a column of row numbers.
static ROW_NUMBER: Words =
    words!(r" | unnamed\d+ | indexlevel\d+ | level0 | index | idx | x | no | nr | sn | row(id|no|num|number|names?)?");

pub static SAMPLE_ID: Words = words!(
    "samples?(id|name|barcode|no|number|identifier)? | (model|depmap|cosmic|sangermodel|specimen|library)id
     | (stripped)?cellline(id|name)? | cclename | filename | run | geoaccession | barcode"
);

/// One person or animal can give several samples.
pub static SUBJECT_ID: Words = words!(
    "(bcr)?(patient|subject|participant|donor|individual|case|mouse|animal)s?(submitter)?(id|barcode|no|number)?"
);

pub static FEATURE_ID: Words = words!(
    "(gene|feature|probe|probeset|transcript|protein|otu|asv|locus|compound|drug|mirna)s?(id|name)? | idref | metabolites?
     | (hugo|hgnc|gene)?symbol | entrez(gene)?(id)? | ensembl(gene)?(id)? | uniprot(id)? | taxon | cladename"
);

/// Names that might head ids of any kind.
pub static ANY_ID: Words = words!(".*(id|ids|name|barcode|identifier|accession|title)");

/// Columns that describe a feature although they may hold numbers.
pub static ABOUT_FEATURES: Words = words!(
    r"chr | chrom | chromosome(name)? | seqnames? | strand | (gene|tx|chrom)?(start|end|stop)(pos|position)? | pos
     | position | mapinfo | width | (gene|transcript|effective|eff|exon|sequence)?length(bp|kb)?
     | (percent)?gc(content|percent)? | description | (ncbi)?tax(onomy)?id | size | confidence
     | (row|average|precursor)?mz(med|min|max)? | (row|average)?(rt|retentiontime)(med|min|max|sec|s)? | ri | ccs
     | (exact|neutral|monoisotopic)?mass(da)? | mw | mol(ecular)?weight(kda)? | charge | npeaks | score | coverage
     | (unique)?peptides | psms | basemean | aveexpr | logcpm | lfcse | stat | log2?(fc|foldchange) | foldchange
     | .*(pval|pvalue|padj|qvalue|fdr)\d* | median | sd | cv | rsd | variance | pubchem(cid|id)?"
);

/// Rows or columns that say how the study was laid out.
pub static DESIGN: Words = words!(
    "labels? | class | group | condition | treatment | batch | plate | replicate | (injection|run)order | timepoint
     | visit(no|number)? | outcome | diagnosis | phenotype | sampletype | librarysize | libsize | sizefactor | (total|n)reads"
);

/// Facts about a person. They are measurements only in a view of clinical variables.
pub static CLINICAL: Words = words!(
    "age(years|atdiagnosis)? | sex | gender | bmi | weight | height | race | ethnicity | smoking | stage | grade | dose
     | time | days? | weeks? | status | response | purity | rin | site | os(time|days|months)? | survival(time)?"
);

/// Samples that are named by their part in the experiment.
pub static CONTROL_SAMPLE: Words = words!(
    ".*(control|ctrl|blank|pool|pooled|qc|ref|reference|mock|input|vehicle|dmso|treated|baseline|normal|tumou?r).* | wt | ko"
);

/// Columns that name a feature, the best first.
pub const NAMES: [&str; 18] = [
    "name",
    "genename",
    "symbol",
    "genesymbol",
    "hugosymbol",
    "hgncsymbol",
    "prgenesymbol",
    "genenames",
    "genes",
    "externalgenename",
    "featurename",
    "compoundname",
    "metabolitename",
    "chemicalname",
    "biochemical",
    "entrezgenesymbol",
    "assay",
    "description",
];

/// Columns that hold a lineage such as `k__Bacteria; p__Firmicutes`.
pub const LINEAGES: [&str; 4] = ["taxon", "taxonomy", "lineage", "consensuslineage"];

/// Whether a row or column of this name tells of the features or the samples, on whichever side they are.
pub fn heads_annotation(name: &str) -> bool {
    [&ABOUT_FEATURES, &DESIGN, &CLINICAL].iter().any(|words| words.has(name))
}

/// Whether a name, or one of its words, is of a fact about the samples: `years_to_birth`, `tumor stage`, `PC1`.
pub fn describes_samples(name: &str) -> bool {
    /// Too general to set a matrix's row aside by.
    static FURTHER: Words = words!(
        "years? | months? | birth | death | survival | vital | histolog.* | patholog.* | subtype | therapy | size | pcr
         | platform | cohort | cent(er|re) | smoker | ancestry | pmi"
    );
    /// Principal components and hidden factors. `PC 34:1` is a lipid.
    static COMPONENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(\w*[_.]|geno|genotype)?(pc|peer|inferredcov|cov|factor|hcp)[_.]?\d{1,2}$")
            .expect("a valid pattern")
    });
    let tells = |word: &str| [&DESIGN, &CLINICAL, &FURTHER].iter().any(|words| words.has(word));
    tells(name) || name.split(|c: char| !c.is_alphanumeric()).any(tells) || COMPONENT.is_match(name)
}

/// Whether a column may hold another spelling of each feature's id.
pub fn spells_features(name: &str) -> bool {
    FEATURE_ID.has(name) || NAMES.contains(&plain(name).as_str()) || ["id", "broadid"].contains(&plain(name).as_str())
}

/// Whether a column of this name holds ids, even where they are numbers.
pub fn heads_ids(name: &str) -> bool {
    plain(name) == "id" || SAMPLE_ID.has(name) || SUBJECT_ID.has(name) || FEATURE_ID.has(name)
}

pub fn heads_row_numbers(name: &str) -> bool {
    // readr calls an unnamed first column `...1`.
    ROW_NUMBER.has(name) || name == "...1"
}

/// pandas writes a column of whole numbers with gaps as decimals, such as `6541.0`.
pub fn without_decimal_zero(cell: &str) -> &str {
    cell.strip_suffix(".0").filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(cell)
}

fn whole_number(cell: &impl AsRef<str>) -> Option<u64> {
    without_decimal_zero(cell.as_ref()).parse().ok()
}

/// Whether the cells count the rows, from 0 or 1.
pub fn counts_up(cells: &[impl AsRef<str>]) -> bool {
    let counts_from = |start: u64| cells.iter().zip(start..).all(|(cell, number)| whole_number(cell) == Some(number));
    cells.len() > 1 && (counts_from(0) || counts_from(1))
}

pub fn are_distinct_whole_numbers(cells: &[impl AsRef<str>]) -> bool {
    cells.iter().all(|cell| whole_number(cell).is_some()) && cells.iter().map(whole_number).all_unique()
}

/// Whether a column is named as row numbers and holds them. Sorting or filtering leaves them out of order.
pub fn is_row_numbers(name: &str, cells: &[impl AsRef<str>]) -> bool {
    heads_row_numbers(name) && are_distinct_whole_numbers(cells)
}

/// A name without its digits, which is the same for `S01` and `S17`.
pub fn stem(name: &str) -> String {
    name.replace(|c: char| c.is_ascii_digit(), "")
}
