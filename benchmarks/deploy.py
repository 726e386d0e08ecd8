"""Time `watch` beside `count`, and `predict` beside the exported SQL on DuckDB."""

from __future__ import annotations

import csv
import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from common import THENWHAT, Run, fastest, measure, print_table, simulated_log

REPEATS = 3
# Ten rules over the events of simulated_logs.py, with every feature of a pattern among them.
RULES = [
    "step_0 > step_1 > step_2 > step_3",
    "step_4 > step_5 > step_6 within 30m",
    "step_7 >> step_8 > step_9",
    "step_10 > no step_11 > step_12 > step_13 > step_14",
    "step_15 ×4",
    "step_16 > step_17 > step_18 gap 10m",
    "step_19 > step_20 > step_21 > no step_22 within 1h",
    "step_23 > step_24 > step_25 and not step_26 > step_27",
    "step_28 at 1 > step_29 > step_0",
    "step_3 > step_9 > step_14 > step_21",
]
# The order of the rows, the number of cases and the length of each.
STREAMS = [("time", 500_000, 20), ("case", 500_000, 20), ("time", 1_000_000, 10)]
TABLES = [("time", 50_000, 20), ("time", 10, 100_000), ("time", 500_000, 20)]


def save_model(path: Path) -> None:
    rules = [{"label": 1, "condition": condition} for condition in RULES]
    model = {"labels": ["fine", "bad"], "form": "rules", "rules": rules, "otherwise": 0}
    reading = {"case": "case_id", "event": "event", "time": "time"}
    path.write_text(json.dumps({"thenwhat_model": 1, "model": model, "reading": reading}))


def bad_cases(predict: Run) -> set[str]:
    return {case for case, label in csv.reader(predict.stdout.splitlines()) if label == "bad"}


def watching(model: Path, folder: Path) -> Iterator[list[object]]:
    for order, cases, length in STREAMS:
        path = simulated_log(order, cases, length, folder)
        commands = [["count", path, "--pattern", RULES[0]], ["watch", model, path]]
        # They take turns, so that a busy spell falls on both alike.
        rounds = [[measure(THENWHAT, *command) for command in commands] for _ in range(REPEATS)]
        count, watch = map(fastest, zip(*rounds, strict=True))
        alerts = watch.stdout.count("\n")
        ratio = watch.seconds / count.seconds
        sizes = [f"{cases:,} × {length}", f"{alerts:,}"]
        yield [order, *sizes, count.seconds, watch.seconds, ratio, round(watch.megabytes)]


def querying(model: Path, folder: Path) -> Iterator[list[object]]:
    # Imported only now, since a child's peak of memory starts from that of its parent.
    import duckdb

    sql = measure(THENWHAT, "export", model, "--to", "sql").stdout
    for order, cases, length in TABLES:
        path = simulated_log(order, cases, length, folder)
        predict = measure(THENWHAT, "predict", model, path, repeats=REPEATS)
        loads, queries = [], []
        for _ in range(REPEATS):
            with duckdb.connect() as database:
                started = time.perf_counter()
                database.execute("CREATE TABLE events AS FROM read_csv(?)", [str(path)])
                loaded = time.perf_counter()
                database.execute(f"CREATE TABLE answer AS {sql}")
                queries.append(time.perf_counter() - loaded)
                loads.append(loaded - started)
                rows = database.sql("SELECT case_id FROM answer WHERE prediction = 'bad'")
                assert {case for (case,) in rows.fetchall()} == bad_cases(predict)
        load, query = min(loads), min(queries)
        ratios = [query / predict.seconds, (load + query) / predict.seconds]
        yield [f"{cases:,} × {length:,}", predict.seconds, load, query, *ratios]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = folder / "model.json"
        save_model(model)
        header = [
            "rows by",
            "cases × events",
            "alerts",
            "count, s",
            "watch, s",
            "ratio",
            "watch, MiB",
        ]
        print_table(header, watching(model, folder))
        header = ["cases × events", "predict, s", "load, s", "query, s", "ratio", "with the load"]
        print_table(header, querying(model, folder))


if __name__ == "__main__":
    main()
