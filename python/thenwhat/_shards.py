"""A Spark DataFrame of events as shards of whole cases, on which native calls run."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, functions

from thenwhat import _native
from thenwhat._input import column_names
from thenwhat._running import Running, to_json
from thenwhat.errors import DataError

ONE_THREAD = Running(threads=1)
"""Spark gives each task one core."""

COLUMN_SETTINGS = ("case", "event", "time", "label", "sequence")
# Each of these means the same on a shard as on the whole.
_OTHER_SETTINGS = ("first", "ignore", "keep", "ties", "time_format", "time_zone", "unlabelled")
_EVENTS_PER_SHARD = 20_000_000
# Smaller shards differ more from the whole, and so list more patterns in vain.
_FEWEST_EVENTS_PER_SHARD = 200_000


@dataclass(frozen=True)
class Reader:
    """Turns the Arrow batches of one partition into cases. It is sent to the executors."""

    reading: str
    model: _native.Model | None
    horizon: int | None
    is_packed: bool

    def __call__(self, batches: Iterator[pa.RecordBatch]) -> _native.Cases | None:
        if self.is_packed:
            batches = _unpack(batches)
        batches = (batch for batch in batches if batch.num_rows)
        if (first := next(batches, None)) is None:
            return None
        stream = pa.Table.from_batches(itertools.chain([first], batches))
        cases = _native.Cases.from_arrow(stream, self.reading, self.model, ONE_THREAD)
        if self.horizon is not None:
            cases.extend_horizon(self.horizon)
        return cases


class Shards:
    """The events of `frame`, shuffled once so that each case lies in one partition."""

    def __init__(
        self,
        frame: DataFrame,
        reading: dict[str, Any],
        count: int | None,
        model: _native.Model | None = None,
    ) -> None:
        self.reading = reading
        self.model = model
        self.horizon: int | None = None
        self.is_packed = False
        narrow = narrowed(frame, reading)
        if count is None:
            events = event_count(narrow, reading)
            cores = frame.sparkSession.sparkContext.defaultParallelism
            count = max(min(cores, events // _FEWEST_EVENTS_PER_SHARD), events // _EVENTS_PER_SHARD)
        self.frame = narrow.repartition(max(count, 1), column(narrow, reading["case"]))

    @contextmanager
    def kept(self) -> Iterator[Shards]:
        """Keep the shards in the executors for several passes.

        They are kept as Arrow bytes, since making Arrow of Spark's rows is most of a pass.
        """
        self.frame, self.is_packed = self.frame.mapInArrow(_pack, "batch binary").persist(), True
        try:
            yield self
        finally:
            self.frame.unpersist()

    def reader(self) -> Reader:
        return Reader(to_json(**self.reading), self.model, self.horizon, self.is_packed)

    def each(self, work: Callable[[_native.Cases], Any]) -> Iterator[Any]:
        """What `work` gives on each shard that has cases. It must be plain JSON."""
        read = self.reader()

        def run(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            try:
                cases = read(batches)
                answer = {} if cases is None else {"result": work(cases)}
            except DataError as error:
                # Bad data would fail again, so it is not worth Spark's retries.
                answer = {"error": str(error)}
            yield pa.record_batch({"answer": [json.dumps(answer)]})

        for row in self.frame.mapInArrow(run, "answer string").collect():
            answer = json.loads(row.answer)
            if "error" in answer:
                raise DataError(answer["error"])
            if answer:
                yield answer["result"]

    def share_horizon(self) -> None:
        """Let every shard know when observation ended, so that deadlines pass alike in all."""
        horizons = self.each(lambda cases: cases.horizon)
        self.horizon = max((time for time in horizons if time is not None), default=None)


def _pack(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    options = pa.ipc.IpcWriteOptions(compression="lz4")
    for batch in batches:
        packed = pa.BufferOutputStream()
        with pa.ipc.new_stream(packed, batch.schema, options=options) as writer:
            writer.write_batch(batch)
        yield pa.record_batch({"batch": [packed.getvalue().to_pybytes()]})


def _unpack(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        for packed in batch["batch"]:
            yield from pa.ipc.open_stream(packed.as_buffer())


def narrowed(frame: DataFrame, reading: dict[str, Any]) -> DataFrame:
    """Only the columns that `reading` names, once it is known to suit Spark."""
    if unknown := reading.keys() - {*COLUMN_SETTINGS, *_OTHER_SETTINGS}:
        raise TypeError(f"not available on Spark: {', '.join(sorted(unknown))}")
    has_events = reading.get("sequence") or (reading.get("event") and reading.get("time"))
    if not (reading.get("case") and has_events):
        raise TypeError(
            "give case, event and time, since Spark's rows have no order; "
            "or case and sequence, a column of lists"
        )
    if reading.get("ties") == "row-order":
        raise TypeError("Spark's rows have no order to break ties by; add it to the time column")
    return frame.select([column(frame, name) for name in column_names(reading)])


def column(frame: DataFrame, name: str) -> Any:
    """The column with exactly this name, which may hold dots or colons."""
    if name not in frame.columns:
        raise DataError(f"there is no column {name!r}; the columns are {frame.columns}")
    return frame["`" + name.replace("`", "``") + "`"]


def event_count(frame: DataFrame, reading: dict[str, Any]) -> int:
    if not reading.get("sequence"):
        return int(frame.count())
    sizes = functions.size(column(frame, reading["sequence"]))
    return int(frame.select(functions.sum(sizes)).collect()[0][0] or 0)
