"""Learning by asking: shrinking a failing list, and probing a black box."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Generic, Literal, TypeVar

from thenwhat import _native
from thenwhat._input import text
from thenwhat._running import Running, to_json
from thenwhat.errors import DataError
from thenwhat.model import Model

Step = TypeVar("Step")


class Shrunk(list[Step]):
    """The shortest list found. Its attributes are the keys of `thenwhat shrink --json`."""

    causes: list[list[Step]]
    """Every cause found, shortest first."""
    positions: list[list[int]]
    """The indices in the input of the steps of each cause."""
    tests: int
    complete: bool
    """Whether it is proved that no single step can go and, for `all`, that no cause is missing."""
    ending: str
    flaky_rate: float | None
    monotone: bool


@dataclass(frozen=True)
class Probed(Generic[Step]):
    """What a probe found. Fields mean what the same keys mean in the command's JSON."""

    bases: list[list[Step]]
    form: str
    tests: int
    equivalence_queries: int
    complete: bool
    ending: str
    contradiction: list[Step] | None
    proved: str
    assumed: list[str]
    model: Model = field(repr=False, compare=False)


def shrink(
    steps: Iterable[Step],
    test: Callable[[list[Step]], object],
    *,
    all: bool = False,
    flaky: bool = False,
    thorough: bool = False,
    algorithm: Literal["adaptive", "published"] = "adaptive",
    max_tests: int | None = None,
    max_proof: int | None = None,
    seed: int = 0,
    time_limit: float | timedelta | None = None,
) -> Shrunk[Step]:
    """The few of `steps`, in order, for which `test` is still true.

    Steps may be any objects. `test` gets a new list each time and runs on this thread; whatever
    it raises is passed on. Each keyword is the flag of `thenwhat shrink` with the same name.

    >>> shrink(range(1000), lambda steps: 17 in steps and 600 in steps)
    [17, 600]
    """
    given = list(steps)
    numbers: dict[Hashable, int] = {}
    word = [numbers.setdefault(_identity(step), len(numbers)) for step in given]
    kinds = list(dict(zip(word, given, strict=True)).values())
    wanted = {"all": all, "flaky": flaky, "thorough": thorough, "algorithm": algorithm}
    options = to_json(max_tests=max_tests, max_proof=max_proof, seed=seed, **wanted)
    result = json.loads(_native.shrink(word, kinds, test, options, Running.of(None, time_limit)))
    causes = [[given[place] for place in places] for places in result["positions"]]
    shrunk = Shrunk(causes[0])
    vars(shrunk).update(result, causes=causes)
    if shrunk.ending in ("cut_short", "unrepeatable"):
        warnings.warn(f"the shrink ended early ({shrunk.ending}), so more may go", stacklevel=2)
    return shrunk


def _identity(step: object) -> Hashable:
    """The same for steps that can stand in for each other, which `1` and `True` cannot."""
    try:
        hash(step)
    except TypeError:
        return id(step)
    return step, repr(step)


def probe(
    events: Iterable[Step],
    test: Callable[[list[Step]], object],
    *,
    max_length: int = 8,
    form: Literal["union", "intersection"] = "union",
    algorithm: Literal["auto", "learn-1", "learn-star"] = "auto",
    examples: Iterable[tuple[Iterable[Step], object]] | None = None,
    reference: Model | None = None,
    equivalence: Callable[[list[list[Step]]], Iterable[Step] | None] | None = None,
    target: Any = "yes",
    max_tests: int | None = 20_000,
    seed: int = 0,
    time_limit: float | timedelta | None = None,
) -> Probed[Step]:
    """Learn which orders of `events` make `test` true, with no example to start from.

    Events may be any objects that differ as text. There may be one teacher: `examples` are pairs
    of a sequence and whether the test is true of it; `reference` is a model that gives such
    sequences the label `target`; `equivalence` takes the bases so far, and returns a sequence
    that they get wrong, or `None`. Other keywords are the flags of `thenwhat probe`.

    >>> probe("abc", lambda steps: "c" in steps and "a" in steps[steps.index("c") :]).bases
    [['c', 'a']]
    """
    if sum(teacher is not None for teacher in (examples, reference, equivalence)) > 1:
        raise TypeError("give only one of examples, reference and equivalence")
    alphabet = _Alphabet(events)
    teaching: Any = None if reference is None else reference._native
    if examples is not None:
        teaching = [(alphabet.numbers(sequence), bool(shows)) for sequence, shows in examples]
    elif equivalence is not None:
        teaching = alphabet.in_numbers(equivalence)
    method = {"max_length": max_length, "form": form, "algorithm": algorithm}
    options = to_json(max_tests=max_tests, seed=seed, **method)
    named, running = list(alphabet.by_name.items()), Running.of(None, time_limit)
    answer, model = _native.probe(named, test, teaching, text(target), options, running)
    result = json.loads(answer)
    result["bases"] = [alphabet.named(base) for base in result["bases"]]
    if result["contradiction"] is not None:
        result["contradiction"] = alphabet.named(result["contradiction"])
    return Probed(**result, model=Model(model))


class _Alphabet(Generic[Step]):
    """The events of a probe, which the native module knows by name and by number."""

    def __init__(self, events: Iterable[Step]) -> None:
        self.by_name: dict[str, Step] = {}
        for event in events:
            known = self.by_name.setdefault(str(event), event)
            if known is not event and known != event:
                raise DataError(f"the events {known!r} and {event!r} read the same as text")
        self._numbers = {name: number for number, name in enumerate(self.by_name)}

    def named(self, names: Iterable[str]) -> list[Step]:
        return [self.by_name[name] for name in names]

    def numbers(self, sequence: Iterable[Step]) -> list[int]:
        names = list(map(str, sequence))
        if strangers := set(names) - self._numbers.keys():
            raise DataError(f"the teacher gave {min(strangers)!r}, which is not among the events")
        return [self._numbers[name] for name in names]

    def in_numbers(
        self, teacher: Callable[[list[list[Step]]], Iterable[Step] | None]
    ) -> Callable[[Sequence[Sequence[int]]], list[int] | None]:
        events = list(self.by_name.values())

        def counterexample(bases: Sequence[Sequence[int]]) -> list[int] | None:
            wrong = teacher([[events[number] for number in base] for base in bases])
            return None if wrong is None else self.numbers(wrong)

        return counterexample
