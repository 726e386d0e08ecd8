"""Looking at cases: the best patterns, counts, and how the data was understood."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any, Literal

from thenwhat import _native
from thenwhat._input import Data, Labels, read, text
from thenwhat._running import Running, Span, to_json
from thenwhat.results import Count, Top

Measure = Literal["difference", "chi-squared", "information-gain", "precision"]
Split = Literal["random", "time", "group"]


def top(
    data: Data,
    labels: Labels = None,
    *,
    target: Any,
    k: int = 10,
    max_length: int = 5,
    redundant: bool = False,
    measure: Measure = "difference",
    min_support: int | None = None,
    within: Span | None = None,
    gap: Span | None = None,
    direct: bool = False,
    check: bool | None = None,
    split: Split | None = None,
    seed: int = 0,
    keep_leaks: bool = False,
    report: str | os.PathLike[str] | None = None,
    details: bool = False,
    time_limit: float | timedelta | None = None,
    threads: int | None = None,
    **reading: Any,
) -> Top:
    """The exact best `k` patterns for the label `target`.

    Each keyword is the flag of `thenwhat top` with the same name. `time_limit` is in seconds.
    """
    running = Running.of(threads, time_limit)
    cases = read(data, labels, reading, running).cases
    shape = {"max_length": max_length, "within": within, "gap": gap, "direct": direct}
    ranking = {"k": k, "redundant": redundant, "measure": measure, "min_support": min_support}
    query = to_json(target=text(target), check=check, **shape, **ranking)
    method = to_json(split=split, seed=seed, keep_leaks=keep_leaks)
    listing = _native.top(cases, query, method, running)
    if report is not None:
        listing.write_report(cases, report, details, running)
    return Top.of(listing)


def count(
    data: Data,
    pattern: str | Sequence[Any],
    labels: Labels = None,
    *,
    within: Span | None = None,
    gap: Span | None = None,
    funnel: bool = False,
    ids: bool = False,
    keep_leaks: bool = False,
    threads: int | None = None,
    **reading: Any,
) -> Count:
    """Count the cases that match `pattern`: a condition as text, or a list of events in order.

    For cases given as lists, `ids` are their indices.
    """
    running = Running.of(threads)
    given = read(data, labels, reading, running)
    options = to_json(within=within, gap=gap, funnel=funnel, ids=ids, keep_leaks=keep_leaks)
    counted = Count(**json.loads(given.cases.count(condition(pattern), options, running)))
    if counted.ids is None:
        return counted
    own_ids = given.ids() if given.has_ids else range(len(given.cases))
    own = dict(zip(given.cases.ids(), own_ids, strict=True))
    return replace(counted, ids=[own[case] for case in counted.ids])


def inspect(data: Data, labels: Labels = None, **reading: Any) -> dict[str, Any]:
    """How the data is understood: the JSON of `thenwhat inspect`."""
    summary: dict[str, Any] = json.loads(read(data, labels, reading, Running()).cases.summary())
    return summary


def condition(pattern: str | Sequence[Any]) -> str:
    """The text of a pattern that may be given as a list of events."""
    return pattern if isinstance(pattern, str) else _native.gapped(list(map(str, pattern)))
