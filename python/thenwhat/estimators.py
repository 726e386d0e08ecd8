"""scikit-learn estimators.

`X` holds one case an item: a list of events or a string. It may be a list, an array or a Series,
or a table with just that column. In a wider table each row is a case and each cell an event.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from thenwhat._input import read
from thenwhat._running import Running
from thenwhat.model import Form, learn
from thenwhat.search import condition, top


class _OnSequences(BaseEstimator):  # type: ignore[misc]
    n_jobs: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = True
        tags.no_validation = True
        return tags

    @property
    def _threads(self) -> int | None:
        return self.n_jobs if self.n_jobs and self.n_jobs > 0 else None


class SequenceClassifier(ClassifierMixin, _OnSequences):  # type: ignore[misc]
    """Predicts a label from the order of events, with readable rules or a scorecard.

    After fitting, `model_` is the `thenwhat.Model`. By default every core is used.
    """

    def __init__(
        self,
        form: Form = "rules",
        *,
        class_weight: Mapping[Any, float] | str | None = None,
        time_limit: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.form = form
        self.class_weight = class_weight
        self.time_limit = time_limit
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> SequenceClassifier:
        cases, y = _labelled(X, y)
        self.classes_ = np.unique(y)
        weights = None if sample_weight is None else column_or_1d(sample_weight, dtype=float)
        if self.class_weight is not None:
            check_consistent_length(y, weights)
            by_class = compute_sample_weight(self.class_weight, y)
            weights = by_class if weights is None else weights * by_class
        # Equal weights say nothing, and should give the same model as none.
        if weights is not None and len(weights) == len(y) and weights.min() == weights.max() > 0:
            weights = None
        seed = self.random_state or 0
        if isinstance(seed, np.random.RandomState):
            seed = int(seed.randint(2**31))
        running: dict[str, Any] = {"time_limit": self.time_limit, "threads": self._threads}
        self.model_ = learn(cases, y, form=self.form, weights=weights, seed=seed, **running)
        return self

    def predict(self, X: Any) -> Any:
        check_is_fitted(self)
        labels = self.model_.predict(_cases(X), threads=self._threads)
        return np.array(labels, dtype=self.classes_.dtype)

    def predict_proba(self, X: Any) -> Any:
        """The chance of each of `classes_`. See `Model.predict_proba`."""
        check_is_fitted(self)
        columns = [self.model_.labels.index(label) for label in self.classes_.tolist()]
        return self.model_.predict_proba(_cases(X), threads=self._threads)[:, columns]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # The usual measure of this is on real numbers, which are not events.
        tags.classifier_tags.poor_score = True
        return tags


class PatternFeatures(TransformerMixin, _OnSequences):  # type: ignore[misc]
    """Turns each case into a row of 0s and 1s that say which patterns occur in it.

    The patterns are the exact best `k` for each label, unless `patterns` gives them.
    `time_limit` is the most seconds to search for each label.
    """

    def __init__(
        self,
        k: int = 20,
        *,
        max_length: int = 4,
        patterns: Sequence[str | Sequence[Any]] | None = None,
        time_limit: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.max_length = max_length
        self.patterns = patterns
        self.time_limit = time_limit
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> PatternFeatures:
        self._letters = read(_cases(X), None, {}, Running.of(self._threads)).letters
        if self.patterns is not None:
            self.patterns_ = [condition(pattern) for pattern in self.patterns]
            return self
        cases, y = _labelled(X, y)
        search: dict[str, Any] = {"k": self.k, "max_length": self.max_length, "check": False}
        search |= {"time_limit": self.time_limit, "threads": self._threads}
        best = (top(cases, y, target=label, **search) for label in np.unique(y))
        self.patterns_ = list(dict.fromkeys(found.pattern for each in best for found in each))
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        running = Running.of(self._threads)
        cases = read(_cases(X), None, {}, running, letters=self._letters).cases
        table = np.frombuffer(cases.occurrences(self.patterns_, running), dtype=np.uint8)
        return table.reshape(len(cases), len(self.patterns_)).astype(float)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self)
        return np.array(self.patterns_, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.patterns is None
        return tags


def _cases(X: Any) -> list[Any]:
    if isinstance(X, str):
        raise TypeError("X must be a list of cases, not one string")
    if hasattr(X, "toarray"):
        raise TypeError("sparse input is not supported: X must be a list of cases")
    if not hasattr(X, "__array__"):
        return list(X)
    table = np.asarray(X)
    if table.ndim == 2 and table.shape[1] == 1 and len(table) and np.iterable(table[0, 0]):
        table = table[:, 0]
    return list(table.tolist())


def _labelled(X: Any, y: Any) -> tuple[list[Any], Any]:
    if y is None:
        raise ValueError("fitting requires y to be passed, but the target y is None")
    cases, y = _cases(X), column_or_1d(y, warn=True)
    check_consistent_length(cases, y)
    check_classification_targets(y)
    if len(np.unique(y)) < 2:
        raise ValueError("fitting needs at least two classes, but y has one class or none")
    return cases, y
