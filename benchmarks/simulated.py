"""Large simulated event tables of awkward shapes, with a planted rule."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl

START = np.datetime64("2026-01-01T00:00:00", "ms")


@dataclass(frozen=True)
class Shape:
    cases: int
    length: int = 50
    kinds: int = 200
    labels: int = 2
    positives: float = 0.3
    """The share of the cases with a label other than 0."""
    noise: float = 0.05
    variants: int | None = None
    """How many distinct cases there are, if they repeat."""
    enormous_case: bool = False
    """Whether one more case holds as many events as all the others."""
    tied: float = 0.0
    """The share of the events that have the time of the one before."""


def event_table(shape: Shape, seed: int = 0) -> pl.DataFrame:
    """One event a row. A case with label n > 0 holds `en > e(n+1) > e(n+2)`, but for the noise."""
    rng = np.random.default_rng(seed)
    distinct = shape.variants or shape.cases
    events = rng.integers(shape.kinds, size=(distinct, shape.length), dtype=np.uint32)
    labels = rng.integers(1, shape.labels, distinct) * (rng.random(distinct) < shape.positives)
    marked = np.flatnonzero((labels > 0) & (rng.random(distinct) >= shape.noise))
    third = shape.length // 3
    for step in range(3):
        places = step * third + rng.integers(third, size=len(marked))
        events[marked, places] = (labels[marked] + step) % shape.kinds
    if shape.variants:
        picks = rng.integers(distinct, size=shape.cases)
        events, labels = events[picks], labels[picks]
    events, cases = events.ravel(), np.repeat(np.arange(shape.cases), shape.length)
    if shape.enormous_case:
        cases = np.append(cases, np.full(len(events), shape.cases))
        events, labels = np.append(events, rng.permutation(events)), np.append(labels, 0)
    pauses = rng.integers(1, 20, len(events)) * (rng.random(len(events)) >= shape.tied)
    names = pl.Series([f"e{kind}" for kind in range(shape.kinds)])
    times = START + np.cumsum(pauses) * 1000
    return pl.DataFrame(
        {"case_id": cases, "event": names.gather(events), "time": times, "label": labels[cases]}
    )
