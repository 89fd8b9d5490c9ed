"""What users would do without omilink, for the speed benchmark. Each job prints its figures as JSON."""

import json
import os
import sys
import time
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

BATCH = 10_000
ENDS = """MATCH (a:Entity {id: row.source, kind: $kinds[0]}) MATCH (b:Entity {id: row.target, kind: $kinds[1]})"""


def read_table(path: Path | str) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype={"source": str, "target": str, "id": str})


def write(statement: str, rows: list[Any], **parameters: Any) -> None:
    """The usual UNWIND ... MERGE, through the official driver."""
    from neo4j import GraphDatabase

    with GraphDatabase.driver(os.environ["NEO4J_URI"], auth=("neo4j", os.environ["NEO4J_PASSWORD"])) as driver:
        for start in range(0, len(rows), BATCH):
            driver.execute_query(f"UNWIND $rows AS row {statement}", rows=rows[start : start + BATCH], **parameters)


def read_matrix(path: str) -> None:
    pd.read_csv(path, sep="\t", index_col=0)


def import_study(path: str) -> None:
    folder, study = Path(path).parent, tomllib.loads(Path(path).read_text())
    if "samples" in study:
        samples = read_table(folder / study["samples"]).to_dict("records")
        write("MERGE (s:Sample {study: 'peer', id: row.id}) SET s += row", samples)
    for name, view in study["views"].items():
        kind, matrix = view["entity"], read_table(folder / view["file"]).set_index("id")
        write(
            f"MERGE (v:View {{study: 'peer', name: $view}}) MERGE (e:Entity {{id: row.id, kind: $kind}}) SET e:{kind} "
            "MERGE (e)-[m:MEASURED_IN]->(v) SET m.values = row.values",
            [{"id": key, "values": values} for key, values in zip(matrix.index, matrix.to_numpy().tolist())],
            view=name,
            kind=kind,
        )
        for prior in view.get("priors", []):
            edges = read_table(folder / prior["file"])
            relation = "REGULATES" if prior["kind"] == "regulation" else "SIMILAR_TO"
            write(
                f"{ENDS} MERGE (a)-[r:{relation} {{study: 'peer', source: $file}}]->(b) SET r.weight = row.weight",
                edges[edges["weight"] >= prior.get("min_weight", 0)].to_dict("records"),
                kinds=[kind, kind],
                file=prior["file"],
            )
    for name, known in study.get("known", {}).items():
        write(
            f"{ENDS} MERGE (a)-[r:VALIDATED {{study: 'peer', source: $name}}]->(b) SET r.evidence = row.evidence",
            read_table(folder / known["file"]).to_dict("records"),
            kinds=[study["views"][view]["entity"] for view in known["between"]],
            name=name,
        )


def publish_links(path: str) -> None:
    numbers = ["probability", "q_value", "affinity", "correlation", "specific_correlation", "samples"]
    links = read_table(path)[["source", "target", *numbers]].reset_index(names="rank")
    properties = ", ".join(f"r.{name} = row.{name}" for name in ["rank", *numbers])
    write(
        f"{ENDS} MERGE (a)-[r:INFERRED {{run: 'peer'}}]->(b) SET {properties}, r.study = 'peer', "
        "r.knowledge_level = 'prediction', r.agent_type = 'computational_model', "
        "r.source_view = 'mirna', r.target_view = 'genes'",
        links.to_dict("records"),
        kinds=["MicroRNA", "Gene"],
    )


def extra_trees(path: str, trees: str, out: str) -> None:
    """GENIE3 with scikit-learn's extra trees, on all cores."""
    from joblib import Parallel, delayed
    from sklearn.ensemble import ExtraTreesRegressor

    matrix = read_table(path).set_index("id")
    values = matrix.to_numpy("f4").T

    def regulators_of(target: int) -> pd.DataFrame:
        forest = ExtraTreesRegressor(int(trees), max_features="sqrt", random_state=target)
        forest.fit(np.delete(values, target, axis=1), values[:, target] / values[:, target].std())
        weight = np.mean([tree.tree_.compute_feature_importances(normalize=False) for tree in forest], axis=0)
        return pd.DataFrame({"source": matrix.index.delete(target), "target": matrix.index[target], "weight": weight})

    edges = pd.concat(Parallel(n_jobs=-1)(delayed(regulators_of)(target) for target in range(len(matrix))))
    edges.sort_values("weight", ascending=False).to_csv(out, sep="\t", index=False)


JOBS: dict[str, Callable[..., None]] = {
    "read": read_matrix,
    "import": import_study,
    "publish": publish_links,
    "trees": extra_trees,
}

if __name__ == "__main__":
    started = time.perf_counter()
    JOBS[sys.argv[1]](*sys.argv[2:])
    print(json.dumps({"seconds": time.perf_counter() - started}))
