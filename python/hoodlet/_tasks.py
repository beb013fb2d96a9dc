"""What runs in Spark's Python workers: each function is a task of `mapInArrow`, once its first arguments are given."""

import gc
import itertools
import sys
from collections.abc import Callable, Iterator
from functools import cache
from zipimport import zipimporter

import pyarrow as pa
from pyspark import TaskContext

from hoodlet import _shuffle
from hoodlet._split import Step

RECEIPTS = "receipt binary"

Batches = Iterator[pa.RecordBatch]
Task = Callable[[Batches], Batches]


def task_number() -> int:
    return int(TaskContext.get().partitionId())


def as_record(receipt: bytes) -> pa.RecordBatch:
    return pa.record_batch([_shuffle.pieces_of(pa.py_buffer(receipt), len(receipt))], ["receipt"])


def as_reader(batches: Batches) -> pa.RecordBatchReader | None:
    first = next(batches, None)
    return None if first is None else pa.RecordBatchReader.from_batches(first.schema, itertools.chain([first], batches))


def write_part(step: Step, part: int, batches: Batches) -> Batches:
    if rows := as_reader(batches):
        yield as_record(step.write(part, rows))


def write_own_rows(step: Step, batches: Batches) -> Batches:
    return write_part(step, task_number(), batches)


def pack(step: Step, slots: list[int], piece_bytes: int, batches: Batches) -> Batches:
    return _shuffle.pack(step, slots, task_number(), batches, piece_bytes)


def decode_for(task: Task, step: Step, batches: Batches) -> Batches:
    if messages := as_reader(batches):
        with step.decode(messages) as rows:
            yield from task(rows)


def write_routed_rows(step: Step, records: Batches) -> Batches:
    for part, batches in _shuffle.unpack(records):
        yield from write_part(step, part, batches)


def compact(step: Step, numbers: Batches) -> Batches:
    for batch in numbers:
        for part in batch.column(0).to_pylist():
            yield as_record(step.write(part))


@cache
def freeze_modules_once() -> None:
    """After each task, PySpark looks for garbage among the objects of every imported module."""
    gc.collect()
    gc.freeze()


def forget_zip_importers() -> None:
    """Before each task, PySpark has those of its zip and jar read them again. Python makes them anew if need be."""
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimporter):
            del sys.path_importer_cache[path]


def run(task: Task, batches: Batches) -> Batches:
    """Spares a reused worker two chores, each of which costs as much as a small task."""
    yield from task(batches)
    freeze_modules_once()
    forget_zip_importers()
