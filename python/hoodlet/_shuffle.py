"""Rows on their way to their parts, as runs of Arrow's IPC messages that Spark shuffles without looking inside.

A task's run for one part is cut into pieces, since Spark hands Python a fixed number of records at a time, whatever
their size. Sorted by part, source and number, the pieces spell each part's rows in the order of the input.
"""

import array
import io
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hoodlet._split import Step

PIECES = "slot int, part int, source int, number long, bytes binary"
# Rows are gathered before they are divided, so that each part's message is worth its header. Much more than that would
# only leave the cache.
GATHER_BYTES_PER_PART = 256 << 10
MOST_GATHER_BYTES = 16 << 20
MASK = 0xFFFFFFFF


def spark_hash(number: int) -> int:
    """Murmur3 of an int with the seed 42, by which `repartition` places a record."""

    def rotate(value: int, bits: int) -> int:
        return (value << bits | value >> 32 - bits) & MASK

    value = rotate(42 ^ rotate(number * 0xCC9E2D51 & MASK, 15) * 0x1B873593 & MASK, 13) * 5 + 0xE6546B64 & MASK ^ 4
    value = (value ^ value >> 16) * 0x85EBCA6B & MASK
    value = (value ^ value >> 13) * 0xC2B2AE35 & MASK
    value ^= value >> 16
    return value - (value >> 31 << 32)


def find_slots(parts: int) -> list[int]:
    """A number for each part that Spark sends to a task of its own. Only the balance depends on it."""
    slots: dict[int, int] = {}
    for number in itertools.count():
        slots.setdefault(spark_hash(number) % parts, number)
        if len(slots) == parts:
            break
    return [slots[part] for part in range(parts)]


def gather(batches: Iterable[pa.RecordBatch], parts: int) -> Iterator[pa.RecordBatch]:
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += batch.get_total_buffer_size()
        if size >= min(parts * GATHER_BYTES_PER_PART, MOST_GATHER_BYTES):
            yield from pa.Table.from_batches(held).combine_chunks().to_batches()
            held, size = [], 0
    if held:
        yield from pa.Table.from_batches(held).combine_chunks().to_batches()


def divide(batch: pa.RecordBatch, parts: pa.Array) -> Iterator[tuple[int, pa.RecordBatch]]:
    order = pc.sort_indices(parts)  # It is stable.
    start = 0
    for run in pc.value_counts(parts.take(order)).to_pylist():
        yield run["values"], batch.take(order.slice(start, run["counts"]))
        start += run["counts"]


def integers(kind: pa.DataType, values: Iterable[int]) -> pa.Array:
    """`pa.array` would have each new worker import pandas."""
    packed = array.array("i" if kind == pa.int32() else "q", values)
    return pa.Array.from_buffers(kind, len(packed), [None, pa.py_buffer(packed)])


def pieces_of(whole: pa.Buffer, piece_bytes: int) -> pa.Array:
    ends = integers(pa.int32(), [*range(0, whole.size, piece_bytes), whole.size])
    return pa.Array.from_buffers(pa.binary(), len(ends) - 1, [None, ends.buffers()[1], whole])


def cut(rows: pa.RecordBatch, piece_bytes: int) -> pa.Array:
    """A whole IPC stream, with its schema."""
    output = pa.BufferOutputStream()
    with pa.ipc.new_stream(output, rows.schema) as writer:
        writer.write_batch(rows)
    return pieces_of(output.getvalue(), piece_bytes)


def pack(
    step: Step, slots: list[int], source: int, batches: Iterator[pa.RecordBatch], piece_bytes: int
) -> Iterator[pa.RecordBatch]:
    """The rows of the task `source`, as records of PIECES."""
    first = next(batches, None)
    if first is None:
        return
    count = 0
    for batch, parts in step.route(first.schema, gather(itertools.chain([first], batches), step.parts)):
        for part, rows in divide(batch, parts):
            pieces = cut(rows, piece_bytes)
            labels = [integers(pa.int32(), [value] * len(pieces)) for value in (slots[part], part, source)]
            numbers = integers(pa.int64(), range(count, count + len(pieces)))
            count += len(pieces)
            yield pa.record_batch([*labels, numbers, pieces], ["slot", "part", "source", "number", "bytes"])


class Joined(io.RawIOBase):
    """Buffers, read as one file."""

    def __init__(self, buffers: Iterator[pa.Buffer]) -> None:
        self._buffers = buffers
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, target: Any) -> int:
        self._rest = self._rest or memoryview(next(self._buffers, b"")).cast("B")
        size = min(len(target), len(self._rest))
        target[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def bytes_by_part(records: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, pa.Buffer]]:
    for batch in records:
        pieces, start = batch.column("bytes"), 0
        for run in pc.value_counts(batch.column("part")).to_pylist():
            _, offsets, values = pieces.buffers()
            kind = pa.int64() if pa.types.is_large_binary(pieces.type) else pa.int32()
            ends = pa.Array.from_buffers(kind, len(pieces) + 1, [None, offsets], offset=pieces.offset)
            yield run["values"], values[ends[start].as_py() : ends[start + run["counts"]].as_py()]
            start += run["counts"]


def read_streams(buffers: Iterator[pa.Buffer]) -> Iterator[pa.RecordBatch]:
    file = io.BufferedReader(Joined(buffers))
    while file.peek(1):
        yield from pa.ipc.open_stream(file)


def unpack(records: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, Iterator[pa.RecordBatch]]]:
    """Each part with its rows, from sorted records of PIECES."""
    for part, runs in itertools.groupby(bytes_by_part(records), lambda run: run[0]):
        yield part, read_streams(buffer for _, buffer in runs)
