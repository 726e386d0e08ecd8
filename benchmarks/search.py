"""Time `thenwhat top` beside the scalar baseline and pycspade, and on one and two threads."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from common import SHARED, THENWHAT, Run, measure, planted, print_table, whole_set

# Searches of real data, and of simulated data named by the arguments of planted.py.
AGAINST_BASELINE = [
    ("hdfs_loghub", "anomaly", 8),
    ("bpic2012", "approved", 5),
    ("bpic2012", "approved", 8),
    ("bpic2012", "cancelled", 8),
    ("splice", "EI", 8),
    ("splice", "N", 6),
    ("context", "1", 5),
    ("context", "4", 8),
    ("amp", "decoy", 8),
    ("clicks", "no_purchase", 10),
    ("robot", "0", 6),
    ("subreg_sp4", "TRUE", 7),
    ("2000 50 10 5 .2 2", "yes", 5),
    ("2000 100 20 5 .35 1", "yes", 5),
]
# pycspade is told the lowest true-positive count in the answer, which a user cannot know.
AGAINST_PYCSPADE = [
    (name, target, length)
    for name, target in [
        ("hdfs_loghub", "anomaly"),
        ("bpic2012", "approved"),
        ("splice", "EI"),
        ("context", "4"),
        ("amp", "amp"),
    ]
    for length in (5, 8)
]
SLOW_SECONDS = 0.5


def top(data: Path, target: str, length: int, threads: int = 1, repeats: int = 7) -> Run:
    flags = ["--target", target, "--max-length", length, "--threads", threads]
    return measure(THENWHAT, "top", data, *flags, "--redundant", "--json", repeats=repeats)


def dataset(name: str, folder: Path) -> Path:
    return planted(name, folder) if " " in name else whole_set(name, folder)


def against_baseline(folder: Path) -> Iterator[list[object]]:
    baseline = folder / "plain_top"
    measure("rustc", "-O", "--edition", "2021", SHARED / "reference/plain_top.rs", "-o", baseline)
    ratios = []
    for name, target, length in AGAINST_BASELINE:
        data = dataset(name, folder)
        theirs, ours = measure(baseline, data, target, 10, length), top(data, target, length)
        expected = [line.split("\t")[0] for line in theirs.stdout.splitlines()]
        assert [f"{found['score']:.9f}" for found in ours.json()["patterns"]] == expected
        ratio = theirs.seconds / ours.seconds
        if theirs.seconds > SLOW_SECONDS:
            ratios.append(ratio)
        yield [name, target, length, theirs.seconds, ours.seconds, round(ratio)]
    yield ["geometric mean, baseline over 0.5 s", "", "", "", "", round(geometric_mean(ratios))]


def against_pycspade(folder: Path) -> Iterator[list[object]]:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    ratios = []
    for name, target, length in AGAINST_PYCSPADE:
        data = dataset(name, folder)
        ours = top(data, target, length)
        support = min(found["tp"] for found in ours.json()["patterns"])
        script = SHARED / "reference/pycspade_top.py"
        theirs = measure(sys.executable, script, data, target, length, support, repeats=2)
        ratios.append(theirs.seconds / ours.seconds)
        yield [name, target, length, theirs.seconds, ours.seconds, round(ratios[-1])]
    yield ["geometric mean", "", "", "", "", round(geometric_mean(ratios))]


def by_size(folder: Path) -> Iterator[list[object]]:
    for cases in (10_000, 100_000, 1_000_000):
        data = dataset(f"{cases} 100 20 5 .05 1", folder)
        repeats = 1 if cases > 100_000 else 3
        one, two = (top(data, "yes", 5, threads, repeats) for threads in (1, 2))
        speed_up, per_case = one.seconds / two.seconds, one.seconds / cases * 1e6
        yield [f"{cases:,}", one.seconds, two.seconds, speed_up, per_case, round(two.megabytes)]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        search = ["data", "target", "length"]
        print_table([*search, "baseline s", "thenwhat s", "ratio"], against_baseline(folder))
        print_table([*search, "pycspade s", "thenwhat s", "ratio"], against_pycspade(folder))
        header = ["cases", "1 thread s", "2 threads s", "speed-up", "µs a case", "MB"]
        print_table(header, by_size(folder))


if __name__ == "__main__":
    main()
