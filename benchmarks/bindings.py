"""Time the Rust and Python interfaces beside the command, prefixspan and seq2pat."""

from __future__ import annotations

import heapq
import multiprocessing
import os
import signal
import tempfile
import time
import timeit
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import pandas as pd
import polars as pl
from common import THENWHAT, measure, print_table, whole_set
from prefixspan import PrefixSpan
from sequential.seq2pat import Seq2Pat
from simulated import Shape, event_table

import thenwhat

SEARCHES = [
    ("hdfs_loghub", "anomaly"),
    ("bpic2012", "approved"),
    ("splice", "EI"),
    ("context", "4"),
    ("amp", "amp"),
]
K, LENGTH = 10, 5
PATIENCE = 20
RUST_CALLS = Path(THENWHAT).parent / "examples/timings"
COLUMNS = {"case": "case_id", "event": "event", "time": "time", "label": "label"}
FLAGS = [word for name, column in COLUMNS.items() for word in (f"--{name}", column)]

Cases = list[list[str]]


def seconds(call: Callable[[], object], repeats: int = 5) -> float:
    return min(timeit.repeat(call, number=1, repeat=repeats))


def frames(folder: Path) -> Iterator[list[object]]:
    jobs: dict[str, tuple[list[str], Callable[..., object]]] = {
        "count": (["--pattern", "e1 > e2"], partial(thenwhat.count, pattern="e1 > e2")),
        "top": (
            ["--target", "1", "--max-length", "3", "--redundant"],
            partial(thenwhat.top, target=1, max_length=3, redundant=True),
        ),
        "learn": ([], thenwhat.learn),
    }
    for cases in (2_000, 200_000):
        path = folder / "events.parquet"
        event_table(Shape(cases)).write_parquet(path)
        tables = [pd.read_parquet(path), pl.read_parquet(path)]
        in_rust = measure(RUST_CALLS, path).json()
        for name, (flags, call) in jobs.items():
            command = measure(THENWHAT, name, path, *FLAGS, *flags, repeats=5).seconds
            ratios = [seconds(partial(call, table, **COLUMNS)) / command for table in tables]
            yield [name, f"{len(tables[0]):,}", command, in_rust[name] / command, *ratios]


def small_calls() -> Iterator[list[object]]:
    cases, labels = [["a", "b"], ["b", "a"]] * 10, [1, 0] * 10
    model = thenwhat.learn(cases, labels)
    for name, call in {
        "count": lambda: thenwhat.count(cases, "a > b"),
        "top": lambda: thenwhat.top(cases, labels, target=1),
        "predict": lambda: model.predict(cases),
    }.items():
        yield [name, seconds(call, 1000) * 1e3]


def with_prefixspan(targets: Cases, others: Cases, support: int) -> None:
    """Branch and bound, through its callback. Matches come in the order of the cases."""
    best = [0.0] * K

    def offer(steps: list[str], matches: list[tuple[int, int]]) -> None:
        tp = bisect_left(matches, (len(targets),))
        heapq.heappushpop(best, tp / len(targets) - (len(matches) - tp) / len(others))

    def bound(_: list[str], matches: list[tuple[int, int]]) -> int:
        tp = bisect_left(matches, (len(targets),))
        return int(tp >= max(support, best[0] * len(targets)))

    miner = PrefixSpan(targets + others)
    miner.maxlen = LENGTH
    miner.frequent(1, key=bound, bound=bound, callback=offer)


def with_seq2pat(targets: Cases, others: Cases, support: int) -> None:
    """Its frequent patterns among the targets. They are not even scored, which favours it."""
    Seq2Pat(targets, max_span=None).get_patterns(min_frequency=support)


def peer_seconds(peer: Callable[..., Any], *arguments: Any) -> float:
    """The time that a peer takes, or PATIENCE if it takes longer."""
    process, started = multiprocessing.Process(target=peer, args=arguments), time.perf_counter()
    process.start()
    # seq2pat starts workers of its own, which must not outlive it.
    os.setpgid(process.pid, process.pid)
    process.join(PATIENCE)
    assert not process.exitcode, f"{peer.__name__} failed"
    if process.is_alive():
        os.killpg(process.pid, signal.SIGKILL)
    return min(time.perf_counter() - started, PATIENCE)


def peers(folder: Path) -> Iterator[list[object]]:
    ratios = []
    for name, target in SEARCHES:
        lines = [line.split("\t") for line in whole_set(name, folder).read_text().splitlines()]
        labels, cases = [label for label, _ in lines], [events.split() for _, events in lines]
        top = partial(thenwhat.top, cases, labels, target=target, redundant=True, threads=1)
        ours, support = seconds(top), min(pattern.tp for pattern in top())
        sides = [
            [case for case, label in zip(cases, labels, strict=True) if (label == target) == side]
            for side in (True, False)
        ]
        theirs = [peer_seconds(peer, *sides, support) for peer in (with_prefixspan, with_seq2pat)]
        ratios.append([each / ours for each in theirs])
        yield [name, ours, *theirs, *map(round, ratios[-1])]
    means = (round(geometric_mean(column)) for column in zip(*ratios, strict=True))
    yield ["geometric mean", "", "", "", *means]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        header = ["job", "events", "command s", "Rust ÷", "pandas ÷", "polars ÷"]
        print_table(header, frames(folder))
        print_table(["call on 20 cases", "ms"], small_calls())
        header = ["data", "thenwhat s", "prefixspan s", "seq2pat s", "prefixspan ÷", "seq2pat ÷"]
        print_table(header, peers(folder))


if __name__ == "__main__":
    main()
