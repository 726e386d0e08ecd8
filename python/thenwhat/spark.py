"""`learn`, `top`, `count`, `predict` and `evaluate` on a Spark DataFrame of events.

The native kernels run in the executors, which need this package installed. Name the columns with
`case`, `event`, `time` and `label`, or with `case`, `sequence` and `label`. `shards` is the number
of partitions to work in; by default it follows from the size of the data.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, functions

import thenwhat
from thenwhat import _native
from thenwhat._input import text
from thenwhat._running import Running, Span, to_json
from thenwhat._shards import COLUMN_SETTINGS, ONE_THREAD, Shards, column, event_count, narrowed
from thenwhat.errors import DataError
from thenwhat.model import Form, Model
from thenwhat.results import Count, Evaluation, Top
from thenwhat.search import condition

_Supports = dict[str, tuple[int, int]]
# The driver holds a count of each candidate from each shard.
_MOST_COUNTS = 20_000_000
_SAMPLE_STEPS = 1_000_000_000


def top(
    frame: DataFrame,
    *,
    target: Any,
    k: int = 10,
    max_length: int = 5,
    redundant: bool = False,
    within: Span | None = None,
    gap: Span | None = None,
    direct: bool = False,
    time_limit: float | timedelta | None = None,
    shards: int | None = None,
    **reading: Any,
) -> Top:
    """The same patterns as `thenwhat.top` gives on one machine, or else `proved` is false.

    It takes at most four passes over the shards. `time_limit` bounds each search of a shard.
    """
    target, running = text(target), Running.of(1, time_limit)
    shape = {"max_length": max_length, "within": within, "gap": gap, "direct": direct}
    query = to_json(target=target, k=k, redundant=redundant, measure="difference", **shape)

    def survey(cases: _native.Cases) -> Any:
        nominees, summary = _native.nominate(cases, query, running), json.loads(cases.summary())
        positives = sum(label["count"] for label in summary["labels"] if label["name"] == target)
        return positives, len(cases), [kind["name"] for kind in summary["event_kinds"]], nominees

    with Shards(frame, reading, shards).kept() as parts:
        surveys = list(parts.each(survey))
        positives = sum(each[0] for each in surveys)
        whole = (positives, sum(each[1] for each in surveys) - positives)
        if 0 in whole:
            raise DataError(f"{'every' if positives else 'no'} case is labelled {target!r}")
        kinds = len({name for each in surveys for name in each[2]})
        counted = _supports(parts, target, {pattern for each in surveys for pattern in each[3]})

        so_far = Top.of(_native.merge(query, list(counted.items()), whole, kinds, None))
        least = so_far[-1].score if len(so_far) == k else 0.0
        lists = list(
            parts.each(lambda cases: _native.shortlist(cases, query, whole, least, running))
        )
        candidates = {pattern for patterns, _ in lists for pattern in patterns} - counted.keys()
        unlisted = [bound for _, bound in lists if bound is not None]
        score_bound = min(1.0, least + sum(unlisted)) if unlisted else None
        if len(candidates) * len(lists) > _MOST_COUNTS:
            best_of_each = _MOST_COUNTS // len(lists) ** 2
            candidates &= {pattern for patterns, _ in lists for pattern in patterns[:best_of_each]}
            score_bound = 1.0
        counted |= _supports(parts, target, candidates)
    return Top.of(_native.merge(query, list(counted.items()), whole, kinds, score_bound))


def _supports(parts: Shards, target: str, patterns: set[str]) -> _Supports:
    if not patterns:
        return {}
    listed = sorted(patterns)
    totals = [(0, 0)] * len(listed)
    for counts in parts.each(lambda cases: _native.supports(cases, target, listed, ONE_THREAD)):
        totals = [(a + tp, b + fp) for (a, b), (tp, fp) in zip(totals, counts, strict=True)]
    return dict(zip(listed, totals, strict=True))


def count(
    frame: DataFrame,
    pattern: str | Sequence[Any],
    *,
    within: Span | None = None,
    gap: Span | None = None,
    shards: int | None = None,
    **reading: Any,
) -> Count:
    """Count the cases that match `pattern`, as `thenwhat.count` does."""
    wanted = condition(pattern)
    has_deadline = _native.has_deadline(wanted)
    options = to_json(within=within, gap=gap, funnel=False, ids=False, keep_leaks=False)
    parts = Shards(frame, reading, shards)
    if has_deadline:
        parts.share_horizon()
    answers = parts.each(lambda cases: json.loads(cases.count(wanted, options, ONE_THREAD)))
    counts = [Count(**answer) for answer in answers]
    by_label: dict[str, Counter[str]] = {}
    for row in (row for each in counts for row in each.by_label):
        by_label.setdefault(row.pop("label"), Counter()).update(row)
    unknown = [set(each.unknown_events) for each in counts]
    return Count(
        cases=sum(each.cases for each in counts),
        matched=sum(each.matched for each in counts),
        pending=sum(each.pending for each in counts),
        by_label=[{"label": label, **by_label[label]} for label in sorted(by_label)],
        unknown_events=sorted(set.intersection(*unknown)) if unknown else [],
    )


def predict(
    model: Model, frame: DataFrame, *, shards: int | None = None, **reading: Any
) -> DataFrame:
    """A DataFrame with the text columns `case` and `prediction`. Nothing is collected."""
    native, names = model._native, [text(label) for label in model.labels]
    parts = _shards_for(model, frame, {"label": None} | reading, shards)
    read = parts.reader()

    def run(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        if (cases := read(batches)) is not None:
            predictions = native.predict(cases, names, ONE_THREAD)
            yield pa.record_batch({"case": cases.ids(), "prediction": predictions})

    return parts.frame.mapInArrow(run, "case string, prediction string")


def evaluate(
    model: Model, frame: DataFrame, *, shards: int | None = None, **reading: Any
) -> Evaluation:
    """Measure a model on every case."""
    native = model._native
    parts = _shards_for(model, frame, reading, shards)
    cells: Counter[tuple[str, str]] = Counter()
    for each in parts.each(lambda cases: json.loads(native.evaluate(cases, False, ONE_THREAD))):
        for truth, row in zip(each["labels"], each["confusion"], strict=True):
            cells.update({(truth, said): n for said, n in zip(each["labels"], row, strict=True)})
    labels = list(dict.fromkeys(truth for truth, _ in cells))
    rows = [[cells[truth, said] for said in labels] for truth in labels]
    return Evaluation(**json.loads(_native.evaluation_of(labels, rows)))


def learn(
    frame: DataFrame,
    *,
    form: Form = "rules",
    sample_events: int = 5_000_000,
    seed: int = 0,
    shards: int | None = None,
    **reading: Any,
) -> Model:
    """Learn from a sample of whole cases, then score the model on all the data.

    Only the sample, of about `sample_events` events, comes to the driver. The score is in
    `model.summary["on_all_data"]`, and is printed with the model.
    """
    narrow = narrowed(frame, reading)
    share = min(1.0, sample_events / max(event_count(narrow, reading), 1))
    draw = functions.xxhash64(column(narrow, reading["case"]), functions.lit(seed))
    sample = narrow.where(functions.pmod(draw, _SAMPLE_STEPS) < share * _SAMPLE_STEPS).toArrow()
    # Rows arrive in any order, and the held-out cases are chosen by place.
    model = thenwhat.learn(sample.sort_by(reading["case"]), form=form, seed=seed, **reading)
    score = evaluate(model, frame, shards=shards)
    model.summary["on_all_data"] = vars(score)
    model._add_remark(
        f"Learnt from {model.summary['cases']:,} of {score.cases:,} cases. On all of them, "
        f"accuracy is {score.accuracy:.1%} and macro-F1 is {score.macro_f1:.3f}."
    )
    return model


def _shards_for(
    model: Model, frame: DataFrame, reading: dict[str, Any], shards: int | None
) -> Shards:
    saved = json.loads(model.to_json())["reading"]
    inherited = {name: saved[name] for name in COLUMN_SETTINGS if name in saved}
    parts = Shards(frame, inherited | reading, shards, model._native)
    if any(_native.has_deadline(pattern) for pattern in model.patterns):
        parts.share_horizon()
    return parts
