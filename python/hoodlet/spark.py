"""Spark as the engine: executors write a table's files natively, and the driver commits them. No Hudi jar is needed."""

from collections.abc import Mapping
from functools import partial

from pyspark.sql import DataFrame, functions
from pyspark.sql.pandas.types import to_arrow_schema

from hoodlet import _shuffle, _tasks
from hoodlet._errors import InputError, OptionError
from hoodlet._options import Location, Value
from hoodlet._split import ANY_ROWS, NO_ROWS, Batch, Split, Step
from hoodlet._write import Commit

__all__ = ["Sink", "write"]

_HUDI_NAME_KEY = "hoodie.datasource.write.streaming.checkpoint.identifier"
_MESSAGE_COLUMNS = ("value", "topic", "partition", "offset")
# Of shuffled rows, in each batch that Spark hands to Python.
_TRANSFER_BYTES = 32 << 20


def _map(frame: DataFrame, task: _tasks.Task, schema: str) -> DataFrame:
    return frame.mapInArrow(partial(_tasks.run, task), schema)


def _read_ahead(frame: DataFrame) -> DataFrame:
    """The same rows in the same order, but read by the task's own thread before Python asks for them.

    Spark 3 feeds Python from another thread, on which its Kafka source logs a warning for every message. A sort reads
    its input at once, and spills if it must, provided that Spark generates no code for it. It generates none for a
    lambda, which as the second key is never evaluated.
    """
    number = "monotonically_increasing_id()"
    return frame.sortWithinPartitions(functions.expr(number), functions.expr(f"exists(array({number}), n -> n < 0)"))


def _run(step: Step, frame: DataFrame, messages: bool) -> list[bytes]:
    """Spark returns the result of one try of each task."""

    def map_input(task: _tasks.Task, schema: str) -> DataFrame:
        return _map(frame, partial(_tasks.decode_for, task, step) if messages else task, schema)

    spark = frame.sparkSession
    if step.input == NO_ROWS:
        job = _map(spark.range(0, step.parts, 1, step.parts), partial(_tasks.compact, step), _tasks.RECEIPTS)
    elif step.input == ANY_ROWS:
        job = map_input(partial(_tasks.write_own_rows, step), _tasks.RECEIPTS)
    else:
        records = int(spark.conf.get("spark.sql.execution.arrow.maxRecordsPerBatch"))
        piece_bytes = max(_TRANSFER_BYTES // max(records, 512), 256)
        pieces = map_input(partial(_tasks.pack, step, _shuffle.find_slots(step.parts), piece_bytes), _shuffle.PIECES)
        in_order = pieces.repartition(step.parts, "slot").sortWithinPartitions("part", "source", "number")
        job = _map(in_order.select("part", "bytes"), partial(_tasks.write_routed_rows, step), _tasks.RECEIPTS)
    return [bytes(row[0]) for row in job.collect()]


def _select_messages(frame: DataFrame) -> DataFrame:
    kinds = dict(frame.dtypes)
    if kinds.get("value") not in ("binary", "string"):
        raise InputError(f"messages need a binary or string column called value, but the columns are {kinds}")
    return frame.select(*(name for name in _MESSAGE_COLUMNS if name in kinds))


def _check_tasks(tasks: int | None) -> None:
    if tasks is not None and (not isinstance(tasks, int) or tasks < 1):
        raise OptionError(f"tasks must be a positive integer, not {tasks!r}")


def _write(
    path: Location,
    frame: DataFrame,
    tasks: int | None,
    messages: bool,
    options: Mapping[str, Value],
    batch: Batch | None,
) -> Commit | None:
    if not isinstance(frame, DataFrame):
        raise TypeError(f"expected a pyspark.sql.DataFrame, not {type(frame).__name__}")
    if frame.isStreaming:
        raise TypeError("a stream is written by writeStream.foreachBatch(hoodlet.spark.Sink(path, ...))")
    if messages:
        frame = _select_messages(frame)
    schema = to_arrow_schema(frame.schema)
    # A stream's batch does not tell where it comes from.
    if batch or "KafkaRelation" in frame._jdf.queryExecution().analyzed().toString():
        frame = _read_ahead(frame)
    parts = tasks or frame.sparkSession.sparkContext.defaultParallelism
    with Split(path, schema, options, parts, batch, messages) as split:
        while split.step:
            split.commit(_run(split.step, frame, messages))
        return split.result


def write(
    path: Location, frame: DataFrame, *, tasks: int | None = None, messages: bool = False, **options: Value
) -> Commit:
    """Writes `frame` to the table at `path` as one commit, making the table if there is none.

    The options are those of `hoodlet.write`. `tasks` says among how many a bucket index's file groups and a compaction
    are divided; by default, Spark's default parallelism. With `messages`, the column `value` holds Kafka's messages,
    which are decoded as by `hoodlet.ingest`.
    """
    _check_tasks(tasks)
    commit = _write(path, frame, tasks, messages, options, None)
    assert commit is not None
    return commit


class Sink:
    """For `foreachBatch`: commits each batch exactly once. The arguments are those of `write`, and are checked at once.

    Two sinks that write to one table in the same query need a `name` each.
    """

    # For each table and name, the run and batch that were last written in this process, and by which sink.
    _written: dict[tuple[str, str | None], tuple[str, int, "Sink"]] = {}  # noqa: RUF012

    def __init__(
        self,
        path: Location,
        *,
        name: str | None = None,
        tasks: int | None = None,
        messages: bool = False,
        **options: Value,
    ) -> None:
        _check_tasks(tasks)
        Split(path, None, options, messages=messages).close()
        keys = options.get("options")
        if name is None and isinstance(keys, Mapping) and _HUDI_NAME_KEY in keys:
            name = str(keys[_HUDI_NAME_KEY])
        self._path, self._name, self._tasks, self._messages, self._options = path, name, tasks, messages, options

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
        batch = Batch(query or "", self._name, batch_id)
        commit = _write(self._path, frame, self._tasks, self._messages, self._options, batch)
        self._written[stream] = run, batch_id, self
        return commit
