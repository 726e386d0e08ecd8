"""Measure the accuracy, size and time of `thenwhat learn` beside scikit-learn's models."""

from __future__ import annotations

import gzip
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean, median

from common import SHARED, THENWHAT, measure, print_table

LABELLED = SHARED / "data/labelled"
MODELS = ["rules", "tree_counts_small", "scorecard", "forest_ngrams"]
SHUFFLES = 10


@dataclass(frozen=True)
class Result:
    accuracy: float
    size: float
    seconds: float

    def __str__(self) -> str:
        return f"{self.accuracy:.3f} ({self.size:,.0f}) {self.seconds:.2f} s"


def results(train: Path, model: Path) -> list[Result]:
    """How each of MODELS does on the test set that goes with `train`."""
    test = train.with_name(train.name.replace(".train.", ".test."))
    found = {}
    for form in MODELS[::2]:
        run = measure(THENWHAT, "learn", train, "--form", form, "--out", model, "--json", repeats=3)
        accuracy = measure(THENWHAT, "eval", model, test, "--json").json()["accuracy"]
        found[form] = Result(accuracy, run.json()["size"], run.seconds)
    script, peers = SHARED / "baselines.py", ",".join(MODELS[1::2])
    for line in measure(sys.executable, script, train, test, "--models", peers).stdout.splitlines():
        peer = json.loads(line)
        found[peer["model"]] = Result(peer["accuracy"], peer["size"], peer["fit_seconds"])
    return [found[name] for name in MODELS]


def accuracies(sets: list[Path], folder: Path) -> Iterator[list[object]]:
    table = []
    for train in sets:
        table.append(results(train, folder / "model.json"))
        yield [train.name.split(".")[0], *table[-1]]
    overall = [
        Result(
            fmean(result.accuracy for result in column),
            median(result.size for result in column),
            geometric_mean(result.seconds for result in column),
        )
        for column in zip(*table, strict=True)
    ]
    yield ["mean (median) geometric mean", *overall]


def false_findings(sets: list[Path], folder: Path) -> Iterator[list[object]]:
    shuffled = folder / "shuffled.tsv"
    for form in MODELS[::2]:
        findings = 0
        for train in sets:
            lines = gzip.decompress(train.read_bytes()).decode().splitlines()
            labels, cases = zip(*(line.split("\t") for line in lines), strict=True)
            for seed in range(SHUFFLES):
                pairs = zip(random.Random(seed).sample(labels, len(labels)), cases, strict=True)
                shuffled.write_text("".join(f"{label}\t{case}\n" for label, case in pairs))
                run = measure(THENWHAT, "learn", shuffled, "--form", form, "--json")
                findings += run.json()["verdict"] == "found"
        yield [form, findings, SHUFFLES * len(sets)]


def main() -> None:
    sets = sorted(LABELLED.glob("*.train.tsv.gz"))
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["data", *MODELS], accuracies(sets, Path(scratch)))
        print_table(["shuffled labels", "findings", "runs"], false_findings(sets, Path(scratch)))


if __name__ == "__main__":
    main()
