"""Kafka into a table."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import pyarrow as pa

from hoodlet._interrupt import interruptibly
from hoodlet._native import CANCELLED, OK, BatchFunction, IngestObserver, call, lib, text
from hoodlet._options import Location, Options, Value, check_keywords
from hoodlet._rows import Data, Rows, export


@dataclass(frozen=True)
class IngestCommit:
    """messages + extra_rows = applied + stale + tombstones + filtered + dead_letters."""

    instant: str
    lag: int
    messages: int
    extra_rows: int
    applied: int
    stale: int
    tombstones: int
    filtered: int
    dead_letters: int
    nulled: int


@dataclass(frozen=True)
class IngestTotals:
    messages: int
    commits: int


@dataclass
class Run:
    """What the library calls back. An exception cannot pass through C, so it waits in `failure`."""

    each_batch: Callable[[pa.Table], Data | None] | None
    on_commit: Callable[[IngestCommit], object] | None
    stop: threading.Event
    is_interrupted: bool = False
    failure: BaseException | None = None
    totals: IngestTotals = IngestTotals(0, 0)

    def interrupt(self) -> None:
        self.is_interrupted = True

    def transform(self, _context: object, rows: Any, out: Any, _error: object) -> int:
        assert self.each_batch
        try:
            batch = Rows(rows.contents).read_all()
            result = self.each_batch(batch)
            out[0] = export(batch if result is None else result)
        except BaseException as failure:
            self.failure = failure
            return CANCELLED
        return OK

    def observe(self, _context: object, progress: Any) -> bool:
        now = progress.contents
        if now.commit:
            commit = now.commit.contents
            self.totals = IngestTotals(self.totals.messages + commit.messages, now.commits)
            counts = [getattr(commit, field.name) for field in fields(IngestCommit)[2:]]
            try:
                if self.on_commit and self.failure is None:
                    self.on_commit(IngestCommit(commit.instant.decode(), now.lag, *counts))
            except BaseException as failure:
                self.failure = failure
        return self.failure is None and not self.is_interrupted and not self.stop.is_set()


def ingest(
    path: Location,
    *,
    each_batch: Callable[[pa.Table], Data | None] | None = None,
    on_commit: Callable[[IngestCommit], object] | None = None,
    stop: threading.Event | None = None,
    **options: Value,
) -> IngestTotals:
    """Streams messages into the table at `path`, each exactly once. The options are the flags of `hoodlet ingest`.

    `each_batch` gets the rows of each commit, and returns those to store, or None to store them as they are. If it
    raises, that batch is not committed. Setting `stop`, or Ctrl-C, commits what has been read and ends the run.
    """
    check_keywords("kafka stream input table service catalog monitor", options)
    for name, function in (("each_batch", each_batch), ("on_commit", on_commit)):
        if function is not None and not callable(function):
            raise TypeError(f"{name} must be a function, not {type(function).__name__}")
    if stop is not None and not hasattr(stop, "is_set"):
        raise TypeError(f"stop must be a threading.Event, not {type(stop).__name__}")
    location, settings = text(path, "path"), Options(options)
    run = Run(each_batch, on_commit, stop or threading.Event())

    def work() -> None:
        transform = BatchFunction(run.transform) if each_batch else None
        lib.hl_options_set_batch_function(settings, transform, None)
        try:
            call("hl_ingest", location, settings, IngestObserver(run.observe), None)
        finally:
            if run.failure is not None:
                raise run.failure from run.failure.__cause__

    interruptibly(work, run.interrupt)
    return run.totals
