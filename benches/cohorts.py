"""Measures `combine` and `--borrow-from` with the independent generator and scorer.

cohorts.py OMILINK DATA ROWS      ROWS is `planted`, `gut` or `many`
"""

import importlib
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

PROGRAM, DATA, ROWS = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
sys.path.insert(0, str(DATA / "tools"))
generator = importlib.import_module("plant_cohorts")
scorer = importlib.import_module("score_cohorts")

GDSC = DATA / "data" / "gdsc"
GUT = sorted(path.parent for path in (DATA / "data" / "gut").glob("*/study.toml"))
SEEDS = range(21, 26)
ONE_SAMPLE_EACH = ["--where", "one_per_subject=True"]


@dataclass
class Run:
    folder: Path
    seconds: float
    megabytes: float

    def links(self) -> pd.DataFrame:
        table = pd.read_csv(self.folder / "links.tsv", sep="\t", dtype=str)
        return table[table["status"] == "inferred"]


def run(scratch: Path, *command: str | Path) -> Run:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    start = time.perf_counter()
    environment = {**os.environ, "OMILINK_HOME": str(scratch / "home")}
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([PROGRAM, *command, "--out", folder], stdout=quiet, stderr=quiet, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {command}")
    return Run(folder, time.perf_counter() - start, usage.ru_maxrss / 1024)


def plant(scratch: Path, sizes: list[int], seed: int, carried: float) -> list[Path]:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    return list(generator.plant_cohorts(GDSC / "drug.tsv.gz", GDSC / "mrna.tsv.gz", folder, sizes, seed, carried))


def score(found: Run, study: Path) -> list[int]:
    """The calls, the true ones among them, and the links that hold in the study."""
    truth = pd.read_csv(study.parent / "truth.tsv", sep="\t", dtype=str)
    return [len(found.links()), len(found.links().merge(truth, on=["source", "target"])), len(truth)]


def shuffle_view(file: Path, seed: int) -> None:
    table = pd.read_csv(file, sep="\t", index_col=0)
    table.set_axis(np.random.default_rng(seed).permutation(table.columns), axis=1).to_csv(file, sep="\t")


def planted(scratch: Path) -> None:
    rows: dict[str, list[list[int]]] = {}
    for seed in SEEDS:
        for carried in (0.8, 0.5, 0):
            large, small = plant(scratch, [495, 60], seed, carried)
            # The large cohort is the same whatever is carried.
            if carried == 0.8:
                lender = run(scratch, "train", "bayrel", large).folder
                rows.setdefault("60 samples alone", []).append(score(run(scratch, "train", "bayrel", small), small))
            command = ["train", "bayrel", str(small), "--borrow-from", str(lender)]
            rows.setdefault(f"60 beside 495, {carried} carried", []).append(score(run(scratch, *command), small))
            if carried == 0.8:
                shuffle_view(small.parent / "sources.tsv", seed)
                rows.setdefault("60 shuffled, beside 495", []).append([len(run(scratch, *command).links()), 0, 0])
        cohorts = plant(scratch, [69] * 8, seed, 0.8)
        rows.setdefault("8 cohorts of 69", []).append(score(run(scratch, "combine", *cohorts), cohorts[0]))
        for number, cohort in enumerate(cohorts):
            shuffle_view(cohort.parent / "sources.tsv", seed + 100 * number)
        rows.setdefault("the same, shuffled", []).append([len(run(scratch, "combine", *cohorts).links()), 0, 0])
    print(f"| planted in gdsc | calls | false share | power | of {len(SEEDS)} runs, those with any call |")
    for name, counts in rows.items():
        calls, true, links = np.sum(counts, axis=0)
        rates = f"{1 - true / calls:.3f} | {true / links:.2f}" if calls and links else "|"
        print(f"| {name} | {calls / len(SEEDS):.0f} | {rates} | {sum(own[0] > 0 for own in counts)} |")


def gut(scratch: Path) -> None:
    studies = [folder / "study.toml" for folder in GUT]
    print("| gut cohorts | links one by one | combined | agree and disagree with culture | seconds, apart; combined |")
    for name, flags in {"all samples": [], "one sample a person": ONE_SAMPLE_EACH}.items():
        apart = [run(scratch, "train", "bayrel", study, *flags) for study in studies]
        combined = run(scratch, "combine", *studies, *flags)
        agreement = scorer.score(DATA / "data" / "gut" / "truth", GUT, combined.folder / "links.tsv")["pairs"]
        links = f"{sum(len(own.links()) for own in apart)} | {len(combined.links())}"
        print(f"| {name} | {links} | {agreement} | {sum(own.seconds for own in apart):.1f}; {combined.seconds:.1f} |")
    print("| cohort | links alone | borrowing from the other seven, combined |")
    for study in studies:
        lender = run(scratch, "combine", *(other for other in studies if other != study))
        alone = run(scratch, "train", "bayrel", study)
        borrowing = run(scratch, "train", "bayrel", study, "--borrow-from", lender.folder)
        print(f"| {study.parent.name} | {len(alone.links())} | {len(borrowing.links())} |", flush=True)


def many(scratch: Path) -> None:
    """Simulated cohorts of 60 samples, each with four fifths of 200 metabolites and of 500 microbes."""
    rng = np.random.default_rng(1)
    studies = []
    for number in range(80):
        folder = scratch / f"cohort{number}"
        folder.mkdir()
        microbes = rng.normal(size=(500, 60))
        metabolites = rng.normal(size=(200, 60)) + 0.15 * microbes[:200] * (np.arange(200) < 50)[:, None]
        text = f'name = "cohort{number}"\n'
        for name, values in {"Metabolite": metabolites, "Microbe": microbes}.items():
            ids = pd.Index([f"{name}-{row}-x" for row in range(len(values))], name="id")
            table = pd.DataFrame(values, ids, [f"c{number}s{sample}" for sample in range(60)])
            table[rng.random(len(table)) < 0.8].to_csv(folder / f"{name}.tsv", sep="\t", float_format="%.4g")
            text += f'[views.{name.lower()}s]\nentity = "{name}"\nfile = "{name}.tsv"\n'
        (folder / "study.toml").write_text(text)
        studies.append(folder / "study.toml")
    print("| cohorts | links, of 50 planted | seconds | MB | as associations: seconds | MB |")
    for count in (10, 20, 40, 80):
        direct = run(scratch, "combine", *studies[:count])
        pooled = run(scratch, "combine", *studies[:count], "--links", "associated")
        costs = " | ".join(f"{own.seconds:.1f} | {own.megabytes:.0f}" for own in (direct, pooled))
        print(f"| {count} | {len(direct.links())} | {costs} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as place:
        {"planted": planted, "gut": gut, "many": many}[ROWS](Path(place))
