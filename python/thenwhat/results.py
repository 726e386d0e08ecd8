"""What the functions return. Fields mean what the same keys mean in the command's JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, overload

import narwhals.stable.v2 as nw

from thenwhat import _native


def frame_of(rows: Sequence[Any], columns: Sequence[str], backend: Any) -> Any:
    """Dataclass instances as a data frame of `"pandas"`, `"polars"` or `"pyarrow"`."""
    records = [asdict(row) for row in rows]
    table = {column: [record[column] for record in records] for column in columns}
    return nw.from_dict(table, backend=backend).to_native()


@dataclass(frozen=True)
class Rule:
    """A rule, with what the held-out cases say of it if it was just learnt."""

    label: Any
    condition: str | None
    """As `count` reads it. The last rule, "otherwise", has none."""
    covers: int | None = None
    held_out: dict[str, Any] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Pattern:
    """One of the best patterns."""

    steps: list[str]
    score: float
    tp: int
    fp: int
    pattern: str
    p_value: float


@dataclass(frozen=True, repr=False)
class Top(Sequence[Pattern]):
    """The best patterns for a label, best first."""

    patterns: list[Pattern]
    proved: bool
    score_bound: float | None
    held_out: dict[str, Any] | None
    leaks: list[dict[str, Any]]
    _text: str = field(compare=False)

    @classmethod
    def of(cls, listing: _native.Listing) -> Top:
        result = json.loads(listing.to_json())
        patterns = [Pattern(**pattern) for pattern in result["patterns"]]
        rest = {key: result[key] for key in ("proved", "score_bound", "held_out", "leaks")}
        return cls(patterns, _text=listing.text(), **rest)

    def to_frame(self, backend: str = "pandas") -> Any:
        """A row for each pattern."""
        columns = ["pattern", "score", "tp", "fp", "p_value", "steps"]
        return frame_of(self.patterns, columns, backend)

    @overload
    def __getitem__(self, index: int) -> Pattern: ...
    @overload
    def __getitem__(self, index: slice) -> list[Pattern]: ...
    def __getitem__(self, index: int | slice) -> Pattern | list[Pattern]:
        return self.patterns[index]

    def __iter__(self) -> Iterator[Pattern]:
        return iter(self.patterns)

    def __len__(self) -> int:
        return len(self.patterns)

    def __repr__(self) -> str:
        return self._text


@dataclass(frozen=True)
class Count:
    """Where a condition holds."""

    cases: int
    matched: int
    pending: int
    by_label: list[dict[str, Any]]
    unknown_events: list[str]
    funnel: list[dict[str, Any]] | None = None
    ids: list[Any] | None = None


@dataclass(frozen=True)
class Evaluation:
    """How predictions compare with labels. `confusion` has a row for each true label."""

    cases: int
    accuracy: float
    macro_f1: float
    labels: list[str]
    confusion: list[list[int]]


@dataclass(frozen=True, repr=False)
class Explanation:
    """The events behind a prediction, or the cases behind a rule."""

    details: dict[str, Any]
    _text: str

    def __repr__(self) -> str:
        return self._text
