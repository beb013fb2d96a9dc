"""Spark as the engine: executors write a table's files natively, and the driver commits them. No Hudi jar is needed."""

import itertools
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from zipimport import zipimporter

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema

from hoodlet import _shuffle
from hoodlet._errors import OptionError
from hoodlet._options import Location, Value
from hoodlet._split import ANY_ROWS, NO_ROWS, Batch, Split, Step
from hoodlet._write import Commit

__all__ = ["Sink", "write"]

_RECEIPTS = "receipt binary"
_HUDI_NAME_KEY = "hoodie.datasource.write.streaming.checkpoint.identifier"
# Of shuffled rows, in each batch that Spark hands to Python.
_TRANSFER_BYTES = 32 << 20

_Batches = Iterator[pa.RecordBatch]


def _task_number() -> int:
    return int(TaskContext.get().partitionId())


def _as_record(receipt: bytes) -> pa.RecordBatch:
    return pa.record_batch([pa.array([receipt], pa.binary())], ["receipt"])


def _write_part(step: Step, part: int, batches: _Batches) -> _Batches:
    first = next(batches, None)
    if first is not None:
        rows = pa.RecordBatchReader.from_batches(first.schema, itertools.chain([first], batches))
        yield _as_record(step.write(part, rows))


def _write_own_rows(step: Step, batches: _Batches) -> _Batches:
    return _write_part(step, _task_number(), batches)


def _pack(step: Step, slots: list[int], piece_bytes: int, batches: _Batches) -> _Batches:
    return _shuffle.pack(step, slots, _task_number(), batches, piece_bytes)


def _write_routed_rows(step: Step, records: _Batches) -> _Batches:
    for part, batches in _shuffle.unpack(records):
        yield from _write_part(step, part, batches)


def _compact(step: Step, numbers: _Batches) -> _Batches:
    for batch in numbers:
        for part in batch.column(0).to_pylist():
            yield _as_record(step.write(part))


def _in_task(work: Callable[[_Batches], _Batches], batches: _Batches) -> _Batches:
    """Before each task, PySpark has every cached importer of its zip and jar read that file's directory again, which
    costs as much as writing 200,000 rows. Python makes the importers anew if it needs them."""
    yield from work(batches)
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimporter):
            del sys.path_importer_cache[path]


def _map(frame: DataFrame, work: Callable[[_Batches], _Batches], schema: str) -> DataFrame:
    return frame.mapInArrow(partial(_in_task, work), schema)


def _run(step: Step, frame: DataFrame) -> list[bytes]:
    """Spark returns the result of one try of each task."""
    spark = frame.sparkSession
    if step.input == NO_ROWS:
        job = _map(spark.range(0, step.parts, 1, step.parts), partial(_compact, step), _RECEIPTS)
    elif step.input == ANY_ROWS:
        job = _map(frame, partial(_write_own_rows, step), _RECEIPTS)
    else:
        records = int(spark.conf.get("spark.sql.execution.arrow.maxRecordsPerBatch"))
        pack = partial(_pack, step, _shuffle.find_slots(step.parts), max(_TRANSFER_BYTES // max(records, 512), 256))
        pieces = _map(frame, pack, _shuffle.PIECES).repartition(step.parts, "slot")
        in_order = pieces.sortWithinPartitions("part", "source", "number").select("part", "bytes")
        job = _map(in_order, partial(_write_routed_rows, step), _RECEIPTS)
    return [bytes(row[0]) for row in job.collect()]


def _check_tasks(tasks: int | None) -> None:
    if tasks is not None and (not isinstance(tasks, int) or tasks < 1):
        raise OptionError(f"tasks must be a positive integer, not {tasks!r}")


def _write(
    path: Location, frame: DataFrame, tasks: int | None, options: Mapping[str, Value], batch: Batch | None
) -> Commit | None:
    if not isinstance(frame, DataFrame):
        raise TypeError(f"expected a pyspark.sql.DataFrame, not {type(frame).__name__}")
    if frame.isStreaming:
        raise TypeError("a stream is written by writeStream.foreachBatch(hoodlet.spark.Sink(path, ...))")
    parts = tasks or frame.sparkSession.sparkContext.defaultParallelism
    with Split(path, to_arrow_schema(frame.schema), options, parts, batch) as split:
        while split.step:
            split.commit(_run(split.step, frame))
        return split.result


def write(path: Location, frame: DataFrame, *, tasks: int | None = None, **options: Value) -> Commit:
    """Writes `frame` to the table at `path` as one commit, making the table if there is none.

    The options are those of `hoodlet.write`. `tasks` says among how many a bucket index's file groups and a compaction
    are divided; by default, Spark's default parallelism.
    """
    _check_tasks(tasks)
    commit = _write(path, frame, tasks, options, None)
    assert commit is not None
    return commit


class Sink:
    """For `foreachBatch`: commits each batch exactly once. The arguments are those of `write`, and are checked at once.

    Two sinks that write to one table in the same query need a `name` each.
    """

    # For each table and name, the run and batch that were last written in this process, and by which sink.
    _written: dict[tuple[str, str | None], tuple[str, int, "Sink"]] = {}  # noqa: RUF012

    def __init__(self, path: Location, *, name: str | None = None, tasks: int | None = None, **options: Value) -> None:
        _check_tasks(tasks)
        Split(path, None, options).close()
        keys = options.get("options")
        if name is None and isinstance(keys, Mapping) and _HUDI_NAME_KEY in keys:
            name = str(keys[_HUDI_NAME_KEY])
        self._path, self._name, self._tasks, self._options = path, name, tasks, options

    def __call__(self, frame: DataFrame, batch_id: int) -> Commit | None:
        """Returns None if the table has the batch already."""
        if not isinstance(frame, DataFrame) or not isinstance(batch_id, int) or batch_id < 0:
            raise TypeError("a sink takes a pyspark.sql.DataFrame and the id of its batch")
        context = frame.sparkSession.sparkContext
        query, run = (context.getLocalProperty(key) for key in ("sql.streaming.queryId", "spark.jobGroup.id"))
        if not query and not self._name:
            raise OptionError("outside the thread of foreachBatch, a sink needs a name to keep its batch ids under")
        stream = str(self._path), self._name
        last_run, last_id, last_sink = self._written.get(stream, ("", -1, self))
        if query and (last_run, last_id) == (run, batch_id) and last_sink is not self:
            raise OptionError(f"two sinks write batch {batch_id} to {self._path}; give each a name of its own")
        commit = _write(self._path, frame, self._tasks, self._options, Batch(query or "", self._name, batch_id))
        self._written[stream] = run, batch_id, self
        return commit
