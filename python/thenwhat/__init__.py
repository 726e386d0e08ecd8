"""Which events, in which order, lead to this outcome?

>>> import thenwhat
>>> cases = [["cart", "view", "pay"], ["pay", "view", "cart"]] * 20
>>> model = thenwhat.learn(cases, ["kept", "returned"] * 20)
>>> model.predict([["cart", "view", "pay"]])
['kept']
"""

from typing import TYPE_CHECKING, Any

from thenwhat import _native
from thenwhat.ask import Probed, Shrunk, probe, shrink
from thenwhat.errors import DataError, Error, ModelError, PatternError
from thenwhat.model import Model, learn, load
from thenwhat.papers import Recovered, Solved, generate, recover, solve
from thenwhat.results import Count, Evaluation, Explanation, Pattern, Rule, Top
from thenwhat.search import count, inspect, top

if TYPE_CHECKING:
    from thenwhat.estimators import PatternFeatures as PatternFeatures
    from thenwhat.estimators import SequenceClassifier as SequenceClassifier

__version__ = _native.VERSION
__all__ = [
    "Count",
    "DataError",
    "Error",
    "Evaluation",
    "Explanation",
    "Model",
    "ModelError",
    "Pattern",
    "PatternError",
    "Probed",
    "Recovered",
    "Rule",
    "Shrunk",
    "Solved",
    "Top",
    "count",
    "generate",
    "inspect",
    "learn",
    "load",
    "probe",
    "recover",
    "shrink",
    "solve",
    "top",
]


def __getattr__(name: str) -> Any:
    # scikit-learn is optional, and slow to import.
    if name in ("PatternFeatures", "SequenceClassifier"):
        from thenwhat import estimators

        return getattr(estimators, name)
    raise AttributeError(f"module 'thenwhat' has no attribute {name!r}")
