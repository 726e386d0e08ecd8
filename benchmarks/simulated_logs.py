"""Write simulated event logs for the benchmarks: simulated_logs.py ORDER CASES LENGTH FILE.

Each case starts at some time in a month, and its events follow about ten minutes apart. ORDER is
that of the rows: by `case`, by `time` as in a log, or `shuffled`. FILE is CSV, or else XES.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
import polars as pl

KINDS = 30
START = np.datetime64("2025-03-01", "ms")
MONTH_SECONDS = 30 * 86_400
MEAN_GAP_SECONDS = 600


def simulate(order: str, cases: int, length: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    starts = rng.integers(MONTH_SECONDS, size=(cases, 1))
    gaps = rng.integers(2 * MEAN_GAP_SECONDS, size=(cases, length))
    columns = {
        "case": np.arange(cases).repeat(length),
        "kind": rng.integers(KINDS, size=cases * length),
        "time": START + (starts + gaps.cumsum(axis=1)).ravel().astype("timedelta64[s]"),
    }
    rows = pl.DataFrame(columns).select(
        case_id=pl.format("order-{}", "case"), event=pl.format("step_{}", "kind"), time="time"
    )
    if order == "shuffled":
        return rows.sample(fraction=1, shuffle=True, seed=0)
    return rows.sort("time", maintain_order=True) if order == "time" else rows


def write_xes(rows: pl.DataFrame, path: Path) -> None:
    with path.open("w") as out:
        out.write('<?xml version="1.0" encoding="UTF-8"?>\n<log xes.version="1.0">\n')
        for case, events, times in rows.group_by("case_id", maintain_order=True).all().iter_rows():
            out.write(f'  <trace>\n    <string key="concept:name" value="{case}"/>\n')
            out.writelines(
                "    <event>\n"
                '      <string key="org:resource" value="clerk"/>\n'
                '      <string key="lifecycle:transition" value="complete"/>\n'
                f'      <string key="concept:name" value="{event}"/>\n'
                f'      <date key="time:timestamp" value="{time.isoformat()}.000+01:00"/>\n'
                "    </event>\n"
                for event, time in zip(events, times, strict=True)
            )
            out.write("  </trace>\n")
        out.write("</log>\n")


if __name__ == "__main__":
    table, file = simulate(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])), Path(sys.argv[4])
    if file.suffix == ".csv":
        table.write_csv(file, datetime_format="%Y-%m-%d %H:%M:%S")
    else:
        write_xes(table, file)
