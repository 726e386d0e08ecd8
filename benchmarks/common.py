"""What the benchmarks share: the command, the outside data, timing and tables."""

from __future__ import annotations

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
THENWHAT = os.environ.get("THENWHAT", str(ROOT / "target/release/thenwhat"))


@dataclass(frozen=True)
class Run:
    """The cost and the output of one whole process."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    stdout: str

    def json(self) -> Any:
        return json.loads(self.stdout)


def measure(*command: object, repeats: int = 1) -> Run:
    """Run a command, which must succeed, and return its fastest run."""
    return fastest(_run([str(part) for part in command]) for _ in range(repeats))


def fastest(runs: Iterable[Run]) -> Run:
    return min(runs, key=lambda run: run.seconds)


def _run(command: list[str]) -> Run:
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed: {err.read().decode(errors='replace')}")
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Run(seconds, cpu_seconds, usage.ru_maxrss / 1024, out.read().decode())


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)


def whole_set(name: str, folder: Path) -> Path:
    """The training and test parts of a labelled set, as one plain file."""
    parts = (SHARED / f"data/labelled/{name}.{part}.tsv.gz" for part in ("train", "test"))
    path = folder / f"{name}.tsv"
    path.write_bytes(b"".join(gzip.decompress(part.read_bytes()) for part in parts))
    return path


def planted(arguments: str, folder: Path) -> Path:
    """Simulated cases with a planted pattern: CASES LENGTH SYMBOLS PATTERN_LENGTH NOISE SEED."""
    path = folder / f"planted {arguments}.tsv"
    if not path.exists():
        command = [sys.executable, str(SHARED / "reference/planted.py"), *arguments.split()]
        with path.open("wb") as out:
            subprocess.run(command, stdout=out, stderr=subprocess.DEVNULL, check=True)
    return path


def simulated_log(order: str, cases: int, length: int, folder: Path, suffix: str = "csv") -> Path:
    """A table of simulated events, as simulated_logs.py writes it."""
    path = folder / f"{order}-{cases}-{length}.{suffix}"
    if not path.exists():
        script = Path(__file__).with_name("simulated_logs.py")
        measure(sys.executable, script, order, cases, length, path)
    return path
