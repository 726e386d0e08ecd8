"""Exact consistency, the statistical-query learner, and simulated cases with a known answer."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal

import narwhals.stable.v2 as nw

from thenwhat import _native
from thenwhat._input import Data, Input, Labels, read, text
from thenwhat._running import Running, Span, to_json
from thenwhat.model import Model

_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Solved:
    """Whether some bases fit. Fields mean what the same keys mean in the command's JSON."""

    status: Literal["found", "none", "unknown"]
    bases: list[list[str]]
    minimal: bool
    conflict: list[Any]
    """The ids of a few cases that no bases fit. For cases given as lists, their indices."""
    model: Model | None = field(repr=False, compare=False)


@dataclass(frozen=True)
class Recovered:
    """The base that was read off the data, and its error there."""

    base: list[str]
    error: float
    baseline_error: float
    cases: int
    queries: int
    margin: float | None
    complete: bool
    bound: dict[str, float] | None = field(repr=False)
    model: Model = field(repr=False, compare=False)


def solve(
    data: Data,
    labels: Labels = None,
    *,
    target: Any,
    bases: int = 1,
    any: bool = False,
    engine: Literal["auto", "direct", "sat"] = "auto",
    time_limit: float | timedelta | None = None,
    threads: int | None = None,
    **reading: Any,
) -> Solved:
    """The fewest and shortest patterns, up to `bases`, that occur in just the `target` cases.

    Each keyword is the flag of `thenwhat solve` with the same name. `time_limit` is in seconds.

    >>> solve(["ab", "ba", "aa", "bb"], [1, 1, 0, 0], target=1, bases=2).bases
    [['a', 'b'], ['b', 'a']]
    """
    running = Running.of(threads, time_limit)
    given = read(data, labels, reading, running)
    options = to_json(bases=bases, engine=engine, minimise=not any)
    answer, model = _native.solve(given.cases, text(target), options, running)
    result = json.loads(answer)
    ids = given.ids() if given.has_ids else range(len(given.cases))
    result["conflict"] = [ids[case] for case in result["conflict"]]
    return Solved(**result, model=_model(model, given) if result["status"] == "found" else None)


def recover(
    data: Data,
    labels: Labels = None,
    *,
    target: Any,
    score: Literal["centred", "published"] = "centred",
    length: int | None = None,
    epsilon: float = 0.1,
    delta: float = 0.05,
    noise: float = 0.0,
    time_limit: float | timedelta | None = None,
    threads: int | None = None,
    **reading: Any,
) -> Recovered:
    """Read one pattern for `target` off the averages of the data, in linear time.

    Each keyword is the flag of `thenwhat recover` with the same name. `epsilon`, `delta` and
    `noise` affect only the `bound` that is reported.

    >>> recover(*generate("b > a > c", events=3, length=8, noise=0.1), target="yes").base
    ['b', 'a', 'c']
    """
    running = Running.of(threads, time_limit)
    given = read(data, labels, reading, running)
    options = to_json(score=score, length=length, epsilon=epsilon, delta=delta, noise=noise)
    answer, model = _native.recover(given.cases, text(target), options, running)
    return Recovered(**json.loads(answer), model=_model(model, given))


def _model(native: _native.Model, given: Input) -> Model:
    """A model of bases that answers in the user's own labels."""
    model = Model(native)
    rest, target = model.labels
    is_made_up = rest == f"not {target}"
    model.labels = [rest if is_made_up else given.label_value(rest), given.label_value(target)]
    model._letters = given.letters
    return model


def generate(
    rule: str | Iterable[str] | Model,
    *,
    cases: int = 1000,
    length: int | tuple[int, int] = 20,
    events: int | Iterable[str] | None = None,
    source: Literal["uniform", "skewed", "markov"] | Iterable[float] = "uniform",
    noise: float = 0.0,
    balanced: bool = False,
    near_misses: bool = False,
    table: str | None = None,
    mean_gap: Span = "1m",
    seed: int = 0,
    threads: int | None = None,
) -> Any:
    """Simulate cases, labelled by a model, or `"yes"` where one of some rules holds.

    Returns a list of sequences and a list of labels. With `table` set to `"pandas"`, `"polars"`
    or `"pyarrow"`, returns a frame with the columns `case`, `event`, `time` and `label` instead.
    A pair for `length` includes both ends. Other keywords are the flags of `thenwhat generate`.
    """
    shortest, longest = length if isinstance(length, Sequence) else (length, length)
    options = to_json(
        cases=cases,
        length={"start": shortest, "end": longest},
        events=list(map(str, events)) if isinstance(events, Iterable) else None,
        kinds=None if isinstance(events, Iterable) else events,
        source=source if isinstance(source, str) else {"weighted": list(source)},
        noise=noise,
        balanced=balanced,
        near_misses=near_misses,
        mean_gap=None if table is None else mean_gap,
        seed=seed,
    )
    truth: _native.Model | list[str]
    if isinstance(rule, Model):
        truth, names = rule._native, rule.labels
    else:
        truth, names = [rule] if isinstance(rule, str) else list(rule), ["no", "yes"]
    sequences, numbers, seconds = _native.generate(truth, options, Running.of(threads))
    labels = [names[number] for number in numbers]
    return (sequences, labels) if table is None else _table(sequences, labels, seconds, table)


def _table(sequences: list[list[str]], labels: list[Any], seconds: list[int], backend: Any) -> Any:
    cases = [case for case, sequence in enumerate(sequences) for _ in sequence]
    columns = {
        "case": [case + 1 for case in cases],
        "event": [event for sequence in sequences for event in sequence],
        "time": [_EPOCH + timedelta(seconds=second) for second in seconds],
        "label": [labels[case] for case in cases],
    }
    return nw.from_dict(columns, backend=backend).to_native()
