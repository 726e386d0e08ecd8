"""How a native call runs, and how settings reach it."""

from __future__ import annotations

import json
import os
import sys
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

Span = str | int | float | timedelta
"""A length of time such as `"10m"`, or a number of events where there are no times."""

_SPANS = {"chunk", "first", "gap", "idle", "lead", "longer_than", "mean_gap", "within"}


@dataclass(frozen=True)
class Running:
    threads: int = 0
    seconds: float | None = None

    @classmethod
    def of(cls, threads: int | None, time_limit: float | timedelta | None = None) -> Running:
        if threads is not None and not 1 <= threads <= 1024:
            raise ValueError(f"threads must be from 1 to 1024, not {threads}")
        if isinstance(time_limit, timedelta):
            time_limit = time_limit.total_seconds()
        return cls(threads or 0, time_limit)

    def show(self, progress: tuple[str, float] | None) -> None:
        """Draw a line of progress where someone is watching, or rub it out."""
        if sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            line = "" if progress is None else f"{progress[0]} {progress[1]:.0%}"
            print(f"\r{line:40}\r", end="", file=sys.stderr, flush=True)


def to_json(**settings: Any) -> str:
    """The settings that are given, in the form that the native module reads."""
    given = {name: value for name, value in settings.items() if value is not None}
    for name in _SPANS & given.keys():
        span = given[name]
        given[name] = f"{span.total_seconds():f}s" if isinstance(span, timedelta) else str(span)
    return json.dumps(given, default=_plain)


def _plain(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else os.fspath(value)
