"""One commit whose files other processes write, as include/hoodlet/split.h describes it."""

import ctypes
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import POINTER, addressof, byref, c_char_p, c_size_t, c_void_p
from dataclasses import dataclass

import pyarrow as pa

from hoodlet._errors import HoodletError
from hoodlet._native import Schema, SplitBatch, SplitStep, WriteProgress, call, lib, observer, process, text
from hoodlet._options import Location, Options, check_keywords
from hoodlet._rows import Data, export, rows_of
from hoodlet._write import Commit, commit_of

ANY_ROWS, ROUTED_ROWS, NO_ROWS = range(3)


@dataclass(frozen=True)
class Batch:
    query: str
    name: str | None
    id: int


@dataclass(frozen=True, repr=False)
class Step:
    """Work that can be pickled and done anywhere. It may hold secrets."""

    plan: bytes
    input: int
    parts: int

    @contextmanager
    def decode(self, messages: Data) -> Iterator[Iterator[pa.RecordBatch]]:
        """The rows for `route` and `write`. Those would tell of a bad message only as a stream that failed."""
        failures: list[HoodletError] = []

        def watch(rows: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            try:
                yield from rows
            except HoodletError as failure:
                failures.append(failure)
                raise

        try:
            with rows_of("hl_split_decode", self.plan, byref(export(messages))) as rows:
                yield watch(rows)
        except HoodletError as failure:
            raise (failures[0] if failures else failure) from None

    def route(self, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[pa.RecordBatch, pa.Array]]:
        """Each batch that has rows, with the part of each row."""
        waiting: deque[pa.RecordBatch] = deque()

        def remember() -> Iterator[pa.RecordBatch]:
            for batch in batches:
                if batch.num_rows:
                    waiting.append(batch)
                    yield batch

        stream = export(pa.RecordBatchReader.from_batches(schema, remember()))
        pieces, count = [], 0
        with rows_of("hl_split_route", self.plan, byref(stream)) as routes:
            for piece in routes:
                pieces.append(piece.column(0))
                count += piece.num_rows
                if count == waiting[0].num_rows:
                    yield waiting.popleft(), pa.concat_arrays(pieces)
                    pieces, count = [], 0

    def write(self, part: int, rows: Data | None = None) -> bytes:
        """Writes one part's files, and returns their receipt."""
        receipt = c_void_p()
        call("hl_split_write", self.plan, c_size_t(part), None if rows is None else byref(export(rows)), byref(receipt))
        try:
            return ctypes.string_at(receipt)
        finally:
            process.free(receipt)


class Split:
    """The driver's side, for a `with` block. Commit the receipts of `step` until it is None."""

    def __init__(
        self,
        path: Location,
        schema: pa.Schema | None,
        keywords: Mapping[str, object],
        parts: int = 1,
        batch: Batch | None = None,
        messages: bool = False,
    ) -> None:
        """Without a schema, it only checks the options. That of `messages` is not looked at."""
        check_keywords("write input table service catalog", keywords)
        location, options = text(path, "path"), Options({**keywords, "dry_run": schema is None or None})
        note = batch and SplitBatch(text(batch.query, "query"), batch.name and text(batch.name, "name"), batch.id)
        self.step: Step | None = None
        self.result: Commit | None = None
        self._handle = c_void_p()
        self._next = POINTER(SplitStep)()
        exported = Schema()
        (pa.schema([]) if schema is None else schema)._export_to_c(addressof(exported))
        try:
            rest = c_size_t(parts), note and byref(note), byref(self._handle)
            if messages:
                self._advance("hl_split_begin_messages", location, options, *rest)
            else:
                self._advance("hl_split_begin", location, options, byref(exported), *rest)
        except BaseException:
            self.close()
            raise
        finally:
            pa.Schema._import_from_c(addressof(exported))  # Releases it.

    def _advance(self, function: str, *arguments: object) -> None:
        self.step = None
        call(function, *arguments, byref(self._next))
        if self._next:
            self.step = Step(self._next[0].plan, self._next[0].input, self._next[0].parts)

    def commit(self, receipts: Sequence[bytes]) -> None:
        def note(now: WriteProgress) -> None:
            self.result = commit_of(now)

        if not self._handle:
            raise ValueError("the write is closed")
        texts = (c_char_p * len(receipts))(*receipts)
        self._advance("hl_split_commit", self._handle, texts, c_size_t(len(receipts)), observer(WriteProgress, note))

    def close(self) -> None:
        handle, self._handle = self._handle, c_void_p()
        lib.hl_split_free(handle)

    def __enter__(self) -> "Split":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
