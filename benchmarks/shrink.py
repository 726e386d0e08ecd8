"""Count the test runs of `thenwhat shrink`, lithium and picire on simulated failures.

Usage: python benchmarks/shrink.py [--seeds N] [--first-seed N] [PART...]
"""

from __future__ import annotations

import argparse
import json
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean, mean

from common import ROOT, SHARED, THENWHAT, measure, print_table

PEERS = Path(sys.executable).parent
# Kind, lines, lines in the cause, and layout.
SHAPES = [
    ("plain", 100, 5, "scattered"),
    ("plain", 1000, 2, "scattered"),
    ("plain", 1000, 5, "scattered"),
    ("plain", 1000, 20, "scattered"),
    ("plain", 10000, 20, "scattered"),
    ("plain", 1000, 5, "clustered"),
    ("plain", 1000, 20, "clustered"),
    ("depends", 1000, 5, "scattered"),
    ("repeats", 1000, 5, "scattered"),
]
BOUND_SHAPES = [(100, 5), (1000, 5), (1000, 10), (1000, 20), (10000, 5), (10000, 50)]
LITHIUM_CONDITION = """import subprocess
def interesting(args, _):
    return subprocess.run(args, check=False).returncode == 0
"""
LOGGED = '#!/bin/sh\ncksum < "$1" >> "${0%/*}/calls.log"\n'
SQLITE_TEST = 'sqlite3 {} < "$1" 2>&1 | grep -q "UNIQUE constraint"\n'
PAIRED_TEST = """awk '$1 == "cause" {{ n++ }} $2 == "pair" {{ half[$3] = !half[$3] }}
END {{ for (p in half) if (half[p]) exit 1; exit n < {} }}' "$1"
"""

# Writes input.txt, expected.json and a `test` that logs to calls.log, given a folder and a seed.
Maker = Callable[[Path, int], None]


@dataclass(frozen=True)
class Score:
    """Means over seeds. A peer is charged for distinct candidates only, as if it had a cache."""

    runs: float
    most_runs: int
    lines: float
    right: int


def standard(kind: str, n: int, k: int, layout: str = "scattered", causes: int = 1) -> Maker:
    def make(folder: Path, seed: int) -> None:
        flags = {"kind": kind, "n": n, "k": k, "layout": layout, "causes": causes, "seed": seed}
        words = [f"--{name}={value}" for name, value in flags.items()]
        measure(sys.executable, SHARED / "shrink_cases.py", "make", folder, *words)

    return make


def write_case(folder: Path, lines: Sequence[str], cause: Sequence[str], test: str) -> None:
    (folder / "input.txt").write_text("\n".join(lines) + "\n")
    (folder / "expected.json").write_text(json.dumps([cause]))
    (folder / "test").write_text(LOGGED + test)
    (folder / "test").chmod(0o755)


def sqlite(flags: str, folder: Path, seed: int) -> None:
    lines = measure(sys.executable, ROOT / "examples/sqlite_script.py", seed).stdout.splitlines()
    cause = [line for line in lines if "users" in line]
    write_case(folder, lines, cause, SQLITE_TEST.format(flags))


def paired(words: tuple[str, str], folder: Path, seed: int) -> None:
    """One line in ten opens a pair that closes within ten lines; half a pair is invalid."""
    rng = random.Random(seed)
    lines = [f"step {place}" for place in range(1000)]
    places = sorted(rng.sample(range(1000), 5))
    for place in places:
        lines[place] = f"cause {place}"
    for first in range(990):
        last = first + rng.randint(1, 10)
        if rng.random() < 0.1 and lines[first][:4] == lines[last][:4] == "step":
            lines[first], lines[last] = (f"{word} pair {first}" for word in words)
    write_case(folder, lines, [lines[place] for place in places], PAIRED_TEST.format(len(places)))


def thenwhat(folder: Path, *flags: str) -> list[list[str]]:
    command = ["shrink", folder / "input.txt", "--json", *flags, "--", folder / "test"]
    result = measure(THENWHAT, *command).json()
    return result["causes"] if result["complete"] else [[]]


def lithium(folder: Path) -> list[list[str]]:
    (folder / "exits_zero.py").write_text(LITHIUM_CONDITION)
    command = [PEERS / "lithium", "exits_zero.py", folder / "test", folder / "input.txt"]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return [(folder / "input.txt").read_text().splitlines()]


def picire(folder: Path) -> list[list[str]]:
    flags = ["-i", folder / "input.txt", "--test", folder / "test", "-o", folder / "out"]
    measure(PEERS / "picire", "--quiet", "--encoding", "utf-8", *flags)
    return [(folder / "out/input.txt").read_text().splitlines()]


def score(reducer: Callable[[Path], list[list[str]]], make: Maker, seeds: range) -> Score:
    runs, lines, right = [], [], 0
    for seed in seeds:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            make(folder, seed)
            causes = reducer(folder)
            calls = (folder / "calls.log").read_text().splitlines()
            runs.append(len(set(calls)) if reducer in (lithium, picire) else len(calls))
            lines.append(len(causes[0]))
            right += sorted(causes) == sorted(json.loads((folder / "expected.json").read_text()))
    return Score(float(mean(runs)), max(runs), float(mean(lines)), right)


def bound(seeds: range) -> None:
    def rows() -> Iterator[list[object]]:
        for n, k in BOUND_SHAPES:
            ours, bits = score(thenwhat, standard("plain", n, k), seeds), math.log2(math.comb(n, k))
            yield [n, k, bits, ours.runs, ours.runs / bits, ours.right]

    print_table(["n", "k", "log2 C(n,k)", "runs", "ratio", f"right of {len(seeds)}"], rows())


def peers(seeds: range) -> None:
    def means(ratios: Iterable[list[float]]) -> list[float]:
        return [geometric_mean(column) for column in zip(*ratios, strict=True)]

    def rows() -> Iterator[list[object]]:
        by_kind: dict[tuple[str, str], list[list[float]]] = {}
        for shape in SHAPES:
            ours, *others = (score(r, standard(*shape), seeds) for r in (thenwhat, lithium, picire))
            ratio = [other.runs / ours.runs for other in others]
            if shape[0] != "repeats":
                by_kind.setdefault((shape[0], shape[3]), []).append(ratio)
            runs = [round(result.runs) for result in (ours, *others)]
            yield [", ".join(map(str, shape)), *runs, *ratio, ours.right]
        cases = [ratio for ratios in by_kind.values() for ratio in ratios]
        yield ["geometric mean of the cases but repeats", "", "", "", *means(cases), ""]
        kinds = map(means, by_kind.values())
        yield ["the same, each kind weighing the same", "", "", "", *means(kinds), ""]

    header = ["case", "thenwhat", "lithium", "picire", "lithium / ours", "picire / ours"]
    print_table([*header, f"right of {len(seeds)}"], rows())


def tangled(seeds: range) -> None:
    cases = {
        "SQLite": partial(sqlite, ""),
        "SQLite with -bail": partial(sqlite, "-bail"),
        "pairs named BEGIN and COMMIT": partial(paired, ("BEGIN", "COMMIT")),
        "pairs with no telling names": partial(paired, ("x", "y")),
    }

    def cells(make: Maker) -> Iterator[str]:
        for reducer in (thenwhat, lithium):
            result = score(reducer, make, seeds)
            yield f"{result.runs:.0f} runs, {result.lines:.1f} lines"

    print_table(["case", "thenwhat", "lithium"], ([n, *cells(m)] for n, m in cases.items()))


def modes(seeds: range) -> None:
    cases = [
        ("flaky at 70%", standard("flaky", 1000, 5), ["--flaky"]),
        ("flaky at 70%", standard("flaky", 1000, 5), []),
        ("three causes of 5", standard("plain", 1000, 5, causes=3), ["--all"]),
    ]

    def rows() -> Iterator[list[object]]:
        for name, make, flags in cases:
            ours = score(lambda folder, flags=flags: thenwhat(folder, *flags), make, seeds)
            yield [name, " ".join(flags), ours.runs, ours.most_runs, ours.right]

    print_table(["case", "flag", "mean runs", "most runs", f"right of {len(seeds)}"], rows())


def million(seeds: range) -> None:
    """Our own CPU time, which the test reads from /proc, beside that of writing the candidates."""
    if not Path("/proc/self/stat").exists():
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        standard("plain", 1_000_000, 5)(folder, seeds[0])
        (folder / "cause").write_text("\n".join(json.load((folder / "expected.json").open())[0]))
        test = 'echo $(wc -c < "$1") $(cut -d" " -f14,15 /proc/$PPID/stat) >> "${0%/*}/calls.log"\n'
        test += '[ $(grep -cxFf "${0%/*}/cause" "$1") = 5 ]\n'
        (folder / "test").write_text("#!/bin/sh\n" + test)
        run = measure(THENWHAT, "shrink", folder / "input.txt", "--", folder / "test")
        calls = [list(map(int, line.split())) for line in (folder / "calls.log").open()]
        text = memoryview((folder / "input.txt").read_bytes())
        started = time.process_time()
        for size, *_ in calls:
            (folder / "trial").mkdir()
            (folder / "trial/input.txt").write_bytes(text[:size])
            shutil.rmtree(folder / "trial")
        writing = time.process_time() - started
    own = [ticks / os.sysconf("SC_CLK_TCK") for ticks in calls[-1][1:]]
    header = ["runs", "own user s", "own system s", "writing alone s", "with grep s", "peak MB"]
    print_table(header, [[len(calls), *own, writing, run.cpu_seconds, run.megabytes]])


def main() -> None:
    parts = {part.__name__: part for part in (bound, peers, tangled, modes, million)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    for name in args.parts or parts:
        parts[name](range(args.first_seed, args.first_seed + args.seeds))


if __name__ == "__main__":
    main()
