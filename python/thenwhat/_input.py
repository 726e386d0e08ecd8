"""From whatever the user has to native cases."""

from __future__ import annotations

import json
import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw

from thenwhat import _native, _pandas
from thenwhat._running import Running, to_json
from thenwhat.errors import DataError

Data = Any
"""A path, a list of `Path`s, a data frame or Arrow table, or cases as lists or strings."""
Labels = Iterable[Any] | Mapping[Any, Any] | str | os.PathLike[str] | None
"""A label for each case in order, a mapping from case id to label, or a file of labels."""

_COLUMN_SETTINGS = ("case", "event", "time", "label", "group", "message", "sequence")
_MISSING = ("None", "nan", "<NA>")
log = logging.getLogger("thenwhat")


@dataclass
class Input:
    """Cases, with what is needed to answer in the user's own types."""

    cases: _native.Cases
    frame: nw.DataFrame[Any] | None = None
    has_ids: bool = True
    letters: bool | None = None
    """For cases given as strings, whether each letter was taken as an event."""
    index: Any = None
    """The pandas index of the data, if it has one. It names the cases if they have no ids."""
    label_values: dict[str, Any] | None = None

    def ids(self) -> list[Any]:
        ids = self.cases.ids()
        restore = self._restorer("case")
        return ids if restore is str else list(map(restore, ids))

    def label_value(self, name: str) -> Any:
        """The label with this name, as the user gave it."""
        if self.label_values is not None:
            return self.label_values.get(name, name)
        return self._restorer("label")(name)

    def _restorer(self, setting: str) -> Callable[[str], Any]:
        """What turns text read from the column of `setting` back into that column's type."""
        reading = json.loads(self.cases.reading())
        is_derived = {"idle", "chunk"} if setting == "case" else {"normal", "unlabelled", "labels"}
        if self.frame is None or is_derived & reading.keys():
            return str
        name = reading.get(setting)
        dtype = self.frame.schema.get(name)
        if dtype is None or dtype == nw.String:
            return str
        if dtype.is_integer():
            # A repeated id has been given a suffix.
            return lambda written: written if "#" in written else int(written)
        values = {text(value): value for value in self.frame[name].unique().to_list()}
        return lambda written: values.get(written, written)


def text(value: Any) -> str:
    """A label or id as the readers write it."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def read(
    data: Data,
    labels: Labels,
    settings: dict[str, Any],
    running: Running,
    model: _native.Model | None = None,
    letters: bool | None = None,
) -> Input:
    """Read `data`, under a model's settings if one is given."""
    settings = {
        setting: str(value) if setting in _COLUMN_SETTINGS and isinstance(value, int) else value
        for setting, value in settings.items()
    }
    letters = settings.pop("letters", letters)
    if isinstance(labels, (str, os.PathLike)):
        settings["labels"], labels = labels, None
    if nw.dependencies.is_into_series(settings.get("label", "")):
        labels = settings.pop("label")
    index = data.index if _pandas.is_pandas(data) else None
    if nw.dependencies.is_pandas_dataframe(data):
        data, labels, settings = _pandas.tidied(data, labels, settings)
    reading = to_json(**settings)
    if paths := _paths(data):
        given = Input(_native.Cases.from_paths(paths, reading, model, running))
    elif nw.dependencies.is_into_dataframe(data):
        frame = nw.from_native(data, eager_only=True)
        table = _named_columns(frame, settings).to_native()
        if index is not None:
            table = _pandas.to_arrow(table, text)
        given = Input(_native.Cases.from_arrow(table, reading, model, running), frame)
    elif hasattr(data, "__arrow_c_stream__") and not nw.dependencies.is_into_series(data):
        given = Input(_native.Cases.from_arrow(data, reading, model, running))
    else:
        sequences, letters = _sequences(data, letters, model)
        cases = _native.Cases.from_lists(sequences, reading, model, running)
        given = Input(cases, has_ids=False, letters=letters)
    for note in given.cases.notes():
        log.warning(note)
    given.index = index
    if labels is not None:
        _set_labels(given, labels)
    return given


def _paths(data: Data) -> list[str]:
    items = data if isinstance(data, (list, tuple)) else [data]
    if isinstance(data, str) or all(isinstance(item, os.PathLike) for item in items):
        return [os.fspath(item) for item in items]
    return []


def column_names(settings: dict[str, Any]) -> list[str]:
    """The columns that `settings` name, each once."""
    named = [settings.get(setting) or [] for setting in _COLUMN_SETTINGS]
    lists = [[names] if isinstance(names, str) else names for names in named]
    return list(dict.fromkeys(name for names in lists for name in names))


def _named_columns(frame: nw.DataFrame[Any], settings: dict[str, Any]) -> nw.DataFrame[Any]:
    """Only the columns that are asked for, since pandas converts all that it hands over."""
    columns = set(column_names(settings))
    is_complete = all(settings.get(setting) for setting in ("case", "event", "time", "label"))
    if is_complete and columns <= set(frame.columns):
        return frame.select([name for name in frame.columns if name in columns])
    return frame


def _sequences(
    data: Data, letters: bool | None, model: _native.Model | None
) -> tuple[list[Any], bool | None]:
    """The cases as lists of events. Strings are split at spaces and commas, or else into letters."""
    if isinstance(data, Mapping) or not isinstance(data, Iterable):
        kind = type(data).__name__
        raise TypeError(f"expected a path, a data frame or a list of cases, not {kind}")
    cases = data.tolist() if hasattr(data, "tolist") else list(data)
    if not cases or not all(isinstance(case, str) for case in cases):
        return cases, None
    words = [re.findall(r"[^\s,]+", case) for case in cases]
    if letters is None:
        events = [event for _, events in model.patterns() for event in events] if model else []
        letters = all(len(case) <= 1 for case in words) and all(len(name) == 1 for name in events)
    return [list("".join(case)) for case in words] if letters else words, letters


def _keys(given: Input, labels: Any) -> list[str] | None:
    """What each case is called in `labels`, unless they are in the order of the cases."""
    if not hasattr(labels, "items"):
        return None
    reading = json.loads(given.cases.reading())
    is_numbered = given.frame is not None and "sequence" in reading and "case" not in reading
    if given.has_ids and not is_numbered:
        return given.cases.ids()
    index = given.index
    if isinstance(labels, Mapping):
        return list(map(text, range(len(given.cases)) if index is None else index))
    # Two pandas objects line up by their index, if it names the same cases.
    if index is not None and index.is_unique and set(index) == set(labels.index):
        return list(map(text, index))
    return None


def _set_labels(given: Input, labels: Iterable[Any] | Mapping[Any, Any]) -> None:
    keys = _keys(given, labels)
    if keys is not None:
        by_key = {text(key): label for key, label in labels.items()}  # type: ignore[union-attr]
        try:
            labels = [by_key[key] for key in keys]
        except KeyError as missing:
            raise DataError(f"case {missing} has no label") from None
    values = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    names = {value: text(value) for value in set(values)}
    if any(not isinstance(value, str) and name in _MISSING for value, name in names.items()):
        raise DataError("some cases have no label")
    given.cases.set_labels([names[value] for value in values])
    given.label_values = {name: value for value, name in names.items()}
