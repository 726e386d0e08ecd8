"""Time `thenwhat.spark.top` beside MLlib's PrefixSpan plus scoring, on two executor processes."""

from __future__ import annotations

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyspark
from common import print_table, whole_set
from pyspark.ml.fpm import PrefixSpan
from pyspark.sql import DataFrame, SparkSession, functions

import thenwhat.spark

# Real cases, their label, the most steps, and how many times each case is repeated.
JOBS = [("bpic2012", "approved", 5, 1), ("bpic2012", "approved", 6, 10)]
K = 10


def with_mllib(frame: DataFrame, target: str, length: int, support: int) -> list[float]:
    """Mines the targets, given the ideal support, then counts each pattern in the other cases."""
    targets, others = frame.where(frame.label == target), frame.where(frame.label != target)
    positives, negatives = targets.count(), others.count()
    miner = PrefixSpan(minSupport=(support - 0.5) / positives, maxPatternLength=length)
    itemsets = functions.transform("events", lambda event: functions.array(event))
    mined = miner.findFrequentSequentialPatterns(targets.select(itemsets.alias("sequence")))
    patterns = [([step for (step,) in row.sequence], row.freq) for row in mined.collect()]

    def count(rows: Iterator[pyspark.Row]) -> Iterator[list[int]]:
        """Walks the tree of prefixes once, with NumPy."""
        cases = [row.events for row in rows]
        places: dict[str, list[int]] = {}
        for place, event in enumerate(event for case in cases for event in case):
            places.setdefault(event, []).append(place)
        found = {event: np.array([*at, sys.maxsize]) for event, at in places.items()}
        ends = np.cumsum([len(case) for case in cases])
        path = [(np.append(0, ends[:-1]), ends)]
        counts = []
        for steps, _ in patterns:
            nexts, limits = path[len(steps) - 1]
            at = found.get(steps[-1], np.array([sys.maxsize]))
            hits = at[np.searchsorted(at, nexts)]
            path[len(steps) :] = [(hits[hits < limits] + 1, limits[hits < limits])]
            counts.append(len(path[-1][0]))
        yield counts

    patterns.sort()
    fps = map(sum, zip(*others.rdd.mapPartitions(count).collect(), strict=True))
    scores = (tp / positives - fp / negatives for (_, tp), fp in zip(patterns, fps, strict=True))
    return sorted(scores, reverse=True)[:K]


def compare(session: SparkSession, folder: Path) -> Iterator[list[object]]:
    for name, target, length, copies in JOBS:
        lines = [line.split("\t") for line in whole_set(name, folder).read_text().splitlines()]
        rows = [(n, label, events.split()) for n, (label, events) in enumerate(lines * copies)]
        frame = session.createDataFrame(rows, "id long, label string, events array<string>").cache()
        frame.count()
        columns = {"case": "id", "sequence": "events", "label": "label"}
        # The first call starts the Python workers, for both sides.
        thenwhat.spark.count(frame, "a", shards=2, **columns)
        started = time.perf_counter()
        best = thenwhat.spark.top(
            frame, target=target, max_length=length, redundant=True, **columns
        )
        ours = time.perf_counter() - started
        scores = with_mllib(frame, target, length, min(pattern.tp for pattern in best))
        theirs = time.perf_counter() - started - ours
        assert best.proved
        assert all(abs(a - b.score) < 1e-9 for a, b in zip(scores, best, strict=True))
        events = sum(len(row[2]) for row in rows)
        yield [name, f"{events:,}", length, theirs, ours, round(theirs / ours)]


def main() -> None:
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_HOME"] = os.path.dirname(pyspark.__file__)
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = SparkSession.builder.master("local-cluster[2,1,4096]")
    builder = builder.config("spark.executor.memory", "4g").config("spark.driver.memory", "4g")
    with builder.getOrCreate() as session, tempfile.TemporaryDirectory() as scratch:
        header = ["data", "events", "length", "MLlib s", "thenwhat s", "ratio"]
        print_table(header, compare(session, Path(scratch)))


if __name__ == "__main__":
    main()
