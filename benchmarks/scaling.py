"""Time every command on simulated data of awkward shapes, at one size and at ten times it."""

from __future__ import annotations

import multiprocessing
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from common import THENWHAT, Run, measure, print_table
from simulated import Shape, event_table

USUAL = Shape(20_000)
SHAPES = {
    "200 kinds": USUAL,
    "4 kinds": replace(USUAL, kinds=4, length=12, cases=83_000),
    "100,000 kinds": replace(USUAL, kinds=100_000),
    "one enormous case": replace(USUAL, cases=10_000, enormous_case=True),
    "mostly duplicates": replace(USUAL, variants=300),
    "40 labels": replace(USUAL, labels=40, positives=0.97),
    "1 positive in 10,000": replace(USUAL, cases=100_000, length=10, positives=1e-4, noise=0),
    "heavy ties": replace(USUAL, tied=0.8),
}


def write(shape: Shape, path: Path) -> None:
    event_table(shape).write_csv(path, datetime_format="%Y-%m-%d %H:%M:%S")


def write_apart(shape: Shape, path: Path) -> None:
    """Write in another process, since a child's peak memory starts from its parent's."""
    process = multiprocessing.get_context("spawn").Process(target=write, args=(shape, path))
    process.start()
    process.join()


def runs(data: Path, folder: Path) -> Iterator[tuple[str, Run]]:
    rules, card, page = (folder / name for name in ("rules.json", "card.json", "page.html"))
    top = ["top", data, "--target", 1, "--max-length", 3]
    for name, words in {
        "count": ["count", data, "--pattern", "e1 > e2 > e3"],
        "top": top,
        "top --within": [*top, "--within", "5m"],
        "learn": ["learn", data, "--out", rules],
        "scorecard": ["learn", data, "--form", "scorecard", "--out", card],
        "predict": ["predict", card, data],
        "report": ["report", rules, data, "--out", page],
    }.items():
        yield name, measure(THENWHAT, *words)


def cell(small: Run, large: Run) -> str:
    return f"{large.seconds:.1f} s (×{large.seconds / small.seconds:.0f}) {large.megabytes:.0f} MB"


def by_shape(names: list[str], folder: Path) -> None:
    data, table = folder / "events.csv", {}
    for name in names:
        sizes = []
        for factor in (1, 10):
            write_apart(replace(SHAPES[name], cases=SHAPES[name].cases * factor), data)
            sizes.append(dict(runs(data, folder)))
        table[name] = {job: cell(sizes[0][job], large) for job, large in sizes[1].items()}
    rows = ([name, *cells.values()] for name, cells in table.items())
    print_table(["10 million events", *table[names[0]]], rows)


def hundred_million(folder: Path) -> Iterator[list[object]]:
    data = folder / "events.csv"
    write_apart(replace(USUAL, cases=2_000_000), data)
    for words in (["count", "--pattern", "e1 > e2 > e3"], ["learn"]):
        run = measure(THENWHAT, *words, data)
        yield [words[0], run.seconds, round(run.megabytes)]


def main() -> None:
    """The arguments name the shapes to measure, if not all."""
    with tempfile.TemporaryDirectory() as scratch:
        by_shape(sys.argv[1:] or list(SHAPES), Path(scratch))
        if not sys.argv[1:]:
            print_table(["100 million events", "s", "MB"], hundred_million(Path(scratch)))


if __name__ == "__main__":
    main()
