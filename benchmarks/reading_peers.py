"""Do with another library what thenwhat does on reading: reading_peers.py PEER FILE.

Prints the seconds that it took, without those of starting Python and importing, and how many
cases or templates it found.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable

Job = Callable[[str], int]


def with_pandas() -> Job:
    import pandas as pd

    def job(path: str) -> int:
        rows = pd.read_csv(path, parse_dates=["time"]).sort_values("time", kind="stable")
        return len(rows.groupby("case_id", sort=False).indices)

    return job


def with_pandas_and_pyarrow() -> Job:
    import pandas as pd
    import pyarrow  # noqa: F401

    def job(path: str) -> int:
        rows = pd.read_csv(path, engine="pyarrow").sort_values("time", kind="stable")
        return len(rows.groupby("case_id", sort=False).indices)

    return job


def with_polars(sort_first: bool) -> Job:
    import polars as pl

    def job(path: str) -> int:
        # With its format spelled out, the time is parsed many times faster.
        parsed = pl.col("time").str.to_datetime("%Y-%m-%d %H:%M:%S")
        rows = pl.scan_csv(path).with_columns(parsed)
        if sort_first:
            return len(rows.sort("time").group_by("case_id").agg("event", "time").collect())
        return len(rows.group_by("case_id").agg(pl.col("event").sort_by("time")).collect())

    return job


def with_pm4py() -> Job:
    import pm4py

    return lambda path: pm4py.read_xes(path, show_progress_bar=False)["case:concept:name"].nunique()


def with_drain3() -> Job:
    from drain3.drain import Drain

    def job(path: str) -> int:
        drain = Drain()
        with open(path) as lines:
            for line in lines:
                drain.add_log_message(line)
        return len(drain.clusters)

    return job


PEERS: dict[str, Callable[[], Job]] = {
    "pandas": with_pandas,
    "pandas, pyarrow engine": with_pandas_and_pyarrow,
    "polars, sort first": lambda: with_polars(sort_first=True),
    "polars, group first": lambda: with_polars(sort_first=False),
    "pm4py": with_pm4py,
    "drain3": with_drain3,
}

if __name__ == "__main__":
    run = PEERS[sys.argv[1]]()
    started, cpu_before = time.perf_counter(), time.process_time()
    found = run(sys.argv[2])
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_before
    print(json.dumps({"seconds": seconds, "cpu_seconds": cpu_seconds, "found": found}))
