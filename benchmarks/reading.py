"""Time the reading of CSV, XES and raw logs beside pandas, polars, pm4py and drain3."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from common import SHARED, THENWHAT, Run, fastest, measure, print_table, simulated_log

PEERS = Path(__file__).with_name("reading_peers.py")
REPEATS = 3
CSV_PEERS = ["pandas", "pandas, pyarrow engine", "polars, sort first", "polars, group first"]
CASES, LENGTH = 500_000, 20


def contest(ours: list[object], peers: list[str], path: Path) -> tuple[Run, list[Run]]:
    """The fastest run of each. They take turns, so that a busy spell falls on all alike."""
    commands = [[THENWHAT, *ours, path], *([sys.executable, PEERS, peer, path] for peer in peers)]
    rounds = [[measure(*command) for command in commands] for _ in range(REPEATS)]
    own, *others = zip(*rounds, strict=True)
    return fastest(own), [fastest(map(without_start, runs)) for runs in others]


def without_start(peer: Run) -> Run:
    """A peer's run, with the times that it took itself once it had started."""
    return replace(peer, seconds=peer.json()["seconds"], cpu_seconds=peer.json()["cpu_seconds"])


def compared(own: Run, peer: Run) -> list[object]:
    ratios = [peer.seconds / own.seconds, peer.cpu_seconds / own.cpu_seconds]
    return [own.seconds, peer.seconds, *ratios]


def tables(folder: Path) -> Iterator[list[object]]:
    for order in ["case", "time", "shuffled"]:
        path = simulated_log(order, CASES, LENGTH, folder)
        own, peers = contest(["count", "--json", "--pattern", "step_1"], CSV_PEERS, path)
        assert all(peer.json()["found"] == own.json()["cases"] == CASES for peer in peers)
        for tool, run in zip(["thenwhat", *CSV_PEERS], [own, *peers], strict=True):
            memory = round(run.megabytes * 2**20 / (CASES * LENGTH))
            yield [order, tool, *compared(own, run)[1:], memory]


def event_logs(folder: Path) -> Iterator[list[object]]:
    files = {
        "receipt, gzipped": SHARED / "data/raw/08_receipt.xes.gz",
        "sepsis, gzipped": SHARED / "data/raw/Sepsis Cases.xes.gz",
        "simulated": simulated_log("case", 5_000, LENGTH, folder, suffix="xes"),
    }
    for name, path in files.items():
        own, [peer] = contest(["inspect", "--json"], ["pm4py"], path)
        assert peer.json()["found"] == own.json()["cases"]
        yield [name, f"{own.json()['events']:,}", *compared(own, peer)]


def messages(folder: Path) -> Iterator[list[object]]:
    # Imported only now, since a child's peak of memory starts from that of its parent.
    import polars as pl

    def after(words: int, log: str) -> list[str]:
        lines = (SHARED / "data/raw" / log).read_text().splitlines()
        return [line.split(maxsplit=words)[-1] for line in lines]

    logs = {
        "HDFS": list(
            pl.read_parquet(SHARED / "data/raw/hdfs_events_2percent.parquet")["m_message"]
        ),
        "BGL sample, 100 times": after(9, "BGL_2k.log") * 100,
        "Spark sample, 100 times": after(4, "Spark_2k.log") * 100,
    }
    for name, lines in logs.items():
        path = folder / "messages.log"
        path.write_text("\n".join(lines))
        own, [peer] = contest(["inspect", "--json", "--chunk", 20], ["drain3"], path)
        assert own.json()["events"] == len(lines)
        found = f"{len(own.json()['event_kinds'])}, {peer.json()['found']}"
        yield [name, f"{len(lines):,}", *compared(own, peer), found]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ratios = ["ratio", "ratio of CPU time"]
        print_table(["rows by", "tool", "seconds", *ratios, "bytes an event"], tables(folder))
        print_table(["XES", "events", "thenwhat, s", "pm4py, s", *ratios], event_logs(folder))
        header = ["messages", "lines", "thenwhat, s", "drain3, s", *ratios, "templates of each"]
        print_table(header, messages(folder))


if __name__ == "__main__":
    main()
