"""Counts the links of one half of a study's samples that the other half confirms, by the independent scorer.

confirmed.py OMILINK DATA ROWS      ROWS is `screens` or `others`; OMILINK_EARLIER names a release to compare with
"""

import functools
import importlib
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

PROGRAM, DATA, ROWS = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
sys.path.insert(0, str(DATA / "tools"))
scorer = importlib.import_module("confirm_links")
# Each split is scored for several runs.
vars(scorer)["read_matrix"] = functools.lru_cache(maxsize=4)(scorer.read_matrix)

STRING = "string/network.tsv.gz"


@dataclass(frozen=True)
class View:
    entity: str
    file: str
    prior: str | None = None

    def table(self, name: str, file: Path) -> str:
        prior = f'priors = [{{ kind = "similarity", file = "{DATA / "data" / self.prior}" }}]' if self.prior else ""
        return f'[views.{name}]\nentity = "{self.entity}"\nfile = "{file}"\n{prior}\n'


@dataclass(frozen=True)
class Study:
    name: str
    responses: View
    predictors: View
    known: str | None = None


def gut(cohort: str) -> Study:
    folder = f"gut/{cohort}"
    return Study(folder, View("Metabolite", f"{folder}/metabolites.tsv.gz"), View("Microbe", f"{folder}/genera.tsv.gz"))


SCREENS = [
    Study(
        "crispr", View("Drug", "crispr/drug.tsv.gz"), View("Gene", "crispr/crispr.tsv.gz", STRING), "crispr/truth.tsv"
    ),
    Study(
        "gdsc",
        View("Drug", "gdsc/drug.tsv.gz", "gdsc/drug_network.tsv.gz"),
        View("Gene", "gdsc/mrna.tsv.gz", STRING),
        "gdsc/validated.tsv.gz",
    ),
]
OTHERS = [
    Study("brca", View("Gene", "brca/mrna.tsv.gz", STRING), View("MicroRNA", "brca/mirna.tsv.gz")),
    Study(
        "cptac_colon", View("Protein", "cptac_colon/protein.tsv.gz"), View("Gene", "cptac_colon/mrna.tsv.gz", STRING)
    ),
    *map(gut, ["franzosa", "he", "jacobs", "kang", "kim", "mars", "poyet", "sinha"]),
]
SETTINGS = {
    "default": [],
    "classes, no network": ["--set", "ablation=network"],
    "embeddings shuffled": ["--set", "ablation=embeddings"],
    "learning from known links": ["--learn-from", "known"],
}


def write_half(study: Study, folder: Path, seed: int) -> None:
    scorer.split(DATA / "data" / study.responses.file, DATA / "data" / study.predictors.file, folder, seed)
    text = 'name = "half"\n' + study.responses.table("responses", folder / "responses.tsv")
    text += study.predictors.table("predictors", folder / "predictors.tsv")
    if study.known:
        text += f'[known.known]\nbetween = ["responses", "predictors"]\nfile = "{DATA / "data" / study.known}"\n'
    (folder / "study.toml").write_text(text)


def score(folder: Path, program: str, flags: list[str]) -> list[int]:
    """The calls, those that are confirmed, those of them that are no known link, and confirmed pairs of status module."""
    out = Path(tempfile.mkdtemp(dir=folder))
    command = [program, "train", "bayrel", str(folder / "study.toml"), "--out", str(out), *flags]
    subprocess.run(command, check=True, capture_output=True, env={**os.environ, "OMILINK_HOME": str(folder / "home")})
    links = scorer.with_confirmation(folder, scorer.inferred(out / "links.tsv"))
    confirmed = links[links["confirmed"]]
    new = confirmed["known"].isna() & ~confirmed["learned_from"]
    folded = pd.read_csv(out / "links.tsv", sep="\t", dtype=str).query("status == 'module'")
    folded = folded.astype({"specific_correlation": float, "correlation": float})
    confirmed_folded = scorer.with_confirmation(folder, folded)["confirmed"].sum() if len(folded) else 0
    return [len(links), len(confirmed), int(new.sum()), int(confirmed_folded)]


def report(study: Study, seeds: range, settings: list[str]) -> None:
    runs = {name: (PROGRAM, SETTINGS[name]) for name in settings}
    if earlier := os.environ.get("OMILINK_EARLIER"):
        runs |= {
            f"earlier release, {name}": (earlier, SETTINGS[name]) for name in settings if "--set" not in SETTINGS[name]
        }
    counts: dict[str, list[list[int]]] = {name: [] for name in runs}
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            write_half(study, Path(folder), seed)
            for name, (program, flags) in runs.items():
                counts[name].append(score(Path(folder), program, flags))
    for name, rows in counts.items():
        calls, confirmed, new, folded = (sum(column) / len(seeds) for column in zip(*rows, strict=True))
        share = confirmed / max(calls, 1e-9)
        figures = f"{calls:.1f} | {confirmed:.1f} | {share:.0%} | {new:.1f} | {folded:.1f}"
        print(f"| {study.name} | {name} | {figures} |", flush=True)


def main() -> None:
    print("| study | run | calls | confirmed | their share | those that are no known link | confirmed within modules |")
    if ROWS == "screens":
        for study in SCREENS:
            report(study, range(21, 27), list(SETTINGS))
    else:
        for study in OTHERS:
            report(study, range(21, 23), ["default"])


if __name__ == "__main__":
    main()
