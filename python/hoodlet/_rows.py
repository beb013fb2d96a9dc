"""Rows between Python and the library, through Arrow's C stream interface."""

import ctypes
import sys
import threading
import weakref
from collections.abc import Iterator, Mapping
from ctypes import addressof, byref
from typing import Any, Protocol, TypeAlias

import pyarrow as pa

from hoodlet._native import Array, Error, Schema, Stream, call, forward_log, lib


class ArrowStreamExportable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Data: TypeAlias = ArrowStreamExportable | Mapping[str, Any] | list[dict[str, Any]]

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def take(source: Stream) -> Stream:
    """Moves a stream, as Arrow's interface allows."""
    moved = Stream.from_buffer_copy(source)
    ctypes.memset(addressof(source), 0, ctypes.sizeof(source))
    return moved


def as_exportable(data: Any) -> Any:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        # An index without a name only numbers the rows.
        return pa.Table.from_pandas(data, preserve_index=all(name is not None for name in data.index.names))
    if hasattr(data, "__arrow_c_stream__"):
        return data
    if isinstance(data, Mapping):
        return pa.table(dict(data))
    if isinstance(data, list) and data and all(isinstance(row, dict) for row in data):
        return pa.Table.from_struct_array(pa.array(data))
    raise TypeError(
        "rows must be a PyArrow table, batch or reader, a pandas or Polars DataFrame, anything else with "
        f"__arrow_c_stream__, a dict of columns or a list of dicts, not {type(data).__name__}"
    )


def export(data: Data) -> Stream:
    """The caller must hand the result to a function that takes it."""
    capsule = as_exportable(data).__arrow_c_stream__()
    return take(Stream.from_address(_capsule_pointer(capsule, b"arrow_array_stream")))


def release(stream: Stream, lock: threading.Lock) -> None:
    with lock:
        if stream.release:
            stream.release(byref(stream))


class Rows:
    """Record batches that are read as they are asked for, once."""

    def __init__(self, stream: Stream) -> None:
        self._stream = take(stream)
        self._lock = threading.Lock()
        self._release = weakref.finalize(self, release, self._stream, self._lock)
        self._has_ended = False
        self._exported: pa.RecordBatchReader | None = None
        schema = Schema()
        self._check(self._stream.get_schema(byref(self._stream), byref(schema)))
        self.schema: pa.Schema = pa.Schema._import_from_c(addressof(schema))

    def _check(self, code: int) -> None:
        if code:
            error = Error()
            lib.hl_rows_error(byref(self._stream), byref(error))
            raise error.exception()

    def _check_open(self) -> None:
        if not self._stream.release:
            raise ValueError("the rows are closed, or have been read already")

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        return self

    def __next__(self) -> pa.RecordBatch:
        array = Array()
        with self._lock:
            if self._has_ended:
                raise StopIteration
            self._check_open()
            self._check(self._stream.get_next(byref(self._stream), byref(array)))
            self._has_ended = not array.release
        if not array.release:
            self.close()
            raise StopIteration
        return pa.RecordBatch._import_from_c(addressof(array), self.schema)

    def read_all(self) -> pa.Table:
        """The rows that are left."""
        with self:
            return pa.Table.from_batches(list(self), self.schema)

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object:
        # Not through Python: a consumer's threads may read ahead while the interpreter exits.
        with self._lock:
            if self._exported is None:
                self._check_open()
                self._exported = pa.RecordBatchReader._import_from_c(addressof(self._stream))
            return self._exported.__arrow_c_stream__(requested_schema)

    def close(self) -> None:
        """Stops reading ahead. Batches that have been read stay valid."""
        self._release()
        self._exported = None
        forward_log()

    def __enter__(self) -> "Rows":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def rows_of(function: str, *arguments: object) -> Rows:
    """Calls a function whose last arguments are a stream and an error."""
    stream = Stream()
    call(function, *arguments, byref(stream))
    return Rows(stream)
