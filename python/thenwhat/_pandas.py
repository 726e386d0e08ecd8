"""What pandas objects need beyond other tables: an index, and columns of any Python type."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import narwhals.stable.v2 as nw


def is_pandas(data: Any) -> bool:
    return nw.dependencies.is_pandas_dataframe(data) or nw.dependencies.is_pandas_series(data)


def tidied(frame: Any, labels: Any, settings: dict[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
    """The same input with all in named columns: the index, and labels that come one for each row."""
    # The names count too, since ids from 0 on look just like the numbers of the rows.
    is_by_row = (
        nw.dependencies.is_pandas_series(labels)
        and labels.index.equals(frame.index)
        and labels.index.names == frame.index.names
    )
    frame = frame.copy(deep=False)
    frame.columns = list(map(str, frame.columns))
    for name in filter(None, frame.index.names):
        if str(name) not in frame.columns:
            frame[str(name)] = frame.index.get_level_values(name)
    if is_by_row:
        name = str(labels.name) if labels.equals(frame.get(str(labels.name))) else "label"
        frame[name] = labels.array
        return frame, None, settings | {"label": name}
    return frame, labels, settings


def to_arrow(frame: Any, text: Callable[[Any], str]) -> Any:
    """The frame as an Arrow table. Values that Arrow has no plain type for become `text`."""
    import pyarrow as pa

    def convert(column: Any) -> Any:
        try:
            array = pa.array(column, from_pandas=True)
            if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
                return array
        except pa.ArrowException:
            pass
        texts = column.astype(object).map(text, na_action="ignore")
        return pa.array(texts, pa.string(), from_pandas=True)

    return pa.table([convert(column) for _, column in frame.items()], names=list(frame.columns))
