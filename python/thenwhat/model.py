"""Learning a model, and using one."""

from __future__ import annotations

import html
import json
import os
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

import narwhals.stable.v2 as nw

from thenwhat import _native
from thenwhat._input import Data, Input, Labels, log, read, text
from thenwhat._running import Running, to_json
from thenwhat.errors import ModelError
from thenwhat.results import Evaluation, Explanation, Rule
from thenwhat.search import Split

Form = Literal["rules", "scorecard"]
File = str | os.PathLike[str]


class Model:
    """Rules or a scorecard. Printing one shows it as the command does.

    Methods read new data as the training data was read; keywords such as `case=` override that.
    """

    labels: list[Any]
    """The labels that it can predict."""
    summary: dict[str, Any]
    """The JSON of `thenwhat learn`. Empty for a model that was loaded from a file."""

    def __init__(self, native: _native.Model) -> None:
        self._native = native
        self._shown: tuple[str, str] | None = None
        self._letters: bool | None = None
        self.labels = self._contents()["labels"]
        self.summary = {}

    @classmethod
    def from_json(cls, json_text: str) -> Model:
        model = cls(_native.Model(json_text))
        values = json.loads(json_text.lstrip("\ufeff")).get("label_values")
        if isinstance(values, list) and list(map(text, values)) == model.labels:
            model.labels = values
        return model

    def to_json(self) -> str:
        """The model as the command saves it, with `label_values` if labels are numbers or truths."""
        saved = self._native.to_json()
        if not all(isinstance(label, (int, float)) for label in self.labels):
            return saved
        return json.dumps(json.loads(saved) | {"label_values": self.labels}, indent=2) + "\n"

    def save(self, path: File) -> None:
        _native.Model.save(path, self.to_json())

    @property
    def verdict(self) -> Literal["found", "nothing"]:
        return "found" if self.size else "nothing"

    @property
    def size(self) -> int:
        """How many pattern tests a reader meets in the model."""
        return len(self._native.patterns())

    @property
    def held_out(self) -> dict[str, Any] | None:
        """Accuracy, macro-F1 and more, on cases that the model was not fitted to."""
        return self.summary.get("held_out")

    @property
    def patterns(self) -> list[str]:
        return [pattern for pattern, _ in self._native.patterns()]

    @property
    def rules(self) -> list[Rule]:
        """The rules in order, and last "otherwise". Empty for a scorecard."""
        contents = self._contents()
        if contents["form"] != "rules":
            return []
        otherwise = {"label": contents["otherwise"], "condition": None}
        rules: list[Any] = [*contents["rules"], otherwise]
        reports = self.summary.get("rules", [{}] * len(rules))
        return [
            Rule(
                self.labels[rule["label"]], rule["condition"], it.get("covers"), it.get("held_out")
            )
            for rule, it in zip(rules, reports, strict=True)
        ]

    def predict(self, data: Data, *, threads: int | None = None, **reading: Any) -> Any:
        """The label of each case, in order of first appearance.

        A data frame gives one of its own kind, with the columns `case` and `prediction`.
        A list of cases gives a list, and a file gives a dict from case id to label.
        """
        running = Running.of(threads)
        given = self._read(data, None, reading, running)
        predictions = self._native.predict(given.cases, self.labels, running)
        if given.frame is not None:
            columns = {"case": given.ids(), "prediction": predictions}
            return nw.from_dict(columns, backend=given.frame.implementation).to_native()
        return dict(zip(given.ids(), predictions, strict=True)) if given.has_ids else predictions

    def predict_proba(self, data: Data, *, threads: int | None = None, **reading: Any) -> Any:
        """A NumPy array with a row for each case and a column for each of `labels`.

        Rules favour rare labels, so the label that is predicted need not be the likeliest.
        """
        import numpy as np

        running = Running.of(threads)
        chances = self._native.probabilities(
            self._read(data, None, reading, running).cases, running
        )
        return np.frombuffer(chances).reshape(-1, len(self.labels)).copy()

    def evaluate(
        self, data: Data, labels: Labels = None, *, keep_leaks: bool = False, **reading: Any
    ) -> Evaluation:
        """Measure the model on labelled cases."""
        cases = self._read(data, labels, reading, Running()).cases
        return Evaluation(**json.loads(self._native.evaluate(cases, keep_leaks, Running())))

    def explain(
        self,
        data: Data,
        id: Any = None,
        *,
        rule: int | None = None,
        examples: int = 3,
        labels: Labels = None,
        **reading: Any,
    ) -> Explanation:
        """The events behind the prediction for case `id`, or the cases behind `rule` (from 1).

        For cases given as lists, `id` is an index.
        """
        if (id is None) == (rule is None):
            raise TypeError("give either id or rule")
        given = self._read(data, labels, reading, Running())
        if rule is not None:
            details, shown = self._native.explain_rule(given.cases, rule, examples, Running())
        else:
            case = text(id) if given.has_ids else given.cases.ids()[id]
            details, shown = self._native.explain_case(given.cases, case)
        return Explanation(json.loads(details), shown)

    def report(
        self,
        path: File,
        data: Data,
        labels: Labels = None,
        *,
        details: bool = False,
        keep_leaks: bool = False,
        **reading: Any,
    ) -> None:
        """Measure the model on labelled cases, and write a self-contained HTML page."""
        cases = self._read(data, labels, reading, Running()).cases
        study = self._native.assess(cases, to_json(keep_leaks=keep_leaks), Running())
        study.write_report(cases, path, details, Running())

    def export(self, to: Literal["sql", "regex", "dot"], **options: Any) -> str:
        """The model in another language. Keywords are the flags of `thenwhat export`."""
        if "label" in options:
            options["label"] = text(options["label"])
        exported, note = self._native.export(to, to_json(**options))
        if note is not None:
            log.info(note)
        return exported

    def __repr__(self) -> str:
        return self._shown[0] if self._shown else self._native.text()

    def _repr_html_(self) -> str:
        return self._shown[1] if self._shown else self._native.html()

    def _add_remark(self, remark: str) -> None:
        self._shown = (f"{self!r}\n{remark}", f"{self._repr_html_()}<p>{html.escape(remark)}</p>")

    def _contents(self) -> Any:
        return json.loads(self._native.to_json())["model"]

    def _read(self, data: Data, labels: Labels, reading: dict[str, Any], running: Running) -> Input:
        return read(data, labels, reading, running, self._native, self._letters)


def learn(
    data: Data,
    labels: Labels = None,
    *,
    form: Form = "rules",
    split: Split | None = None,
    seed: int = 0,
    keep_leaks: bool = False,
    weights: Iterable[float] | None = None,
    report: File | None = None,
    details: bool = False,
    time_limit: float | timedelta | None = None,
    threads: int | None = None,
    **reading: Any,
) -> Model:
    """Learn a few readable rules, or a scorecard, that tell the labels apart.

    Each keyword is the flag of `thenwhat learn` with the same name, such as `case="id"` or
    `happens="Refund"`. `weights` has a number for each case. `time_limit` is in seconds.
    """
    running = Running.of(threads, time_limit)
    given = read(data, labels, reading, running)
    method = to_json(split=split, seed=seed, keep_leaks=keep_leaks)
    case_weights = None if weights is None else list(weights)
    study = _native.learn(given.cases, form, method, case_weights, running)
    if report is not None:
        study.write_report(given.cases, report, details, running)
    model = Model(study.model())
    model.labels = [given.label_value(name) for name in model.labels]
    model.summary = json.loads(study.to_json())
    model._shown, model._letters = (study.text(), study.html()), given.letters
    return model


def load(path: File) -> Model:
    """Open a model that was saved by `Model.save` or by the command."""
    try:
        return Model.from_json(Path(path).read_text(encoding="utf-8"))
    except (ModelError, UnicodeDecodeError) as error:
        raise ModelError(f"{path}: {error}") from None
