"""A table: reading it, looking into it and looking after it."""

import ctypes
from collections.abc import Mapping
from ctypes import byref, c_int, c_uint64
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa

from hoodlet._interrupt import interruptibly
from hoodlet._native import INSTANT_SIZE, Stream, UpkeepProgress, call, observer, text
from hoodlet._options import Location, Options, Value, check_keywords
from hoodlet._rows import Rows, rows_of
from hoodlet._sql import SQL_KEYWORDS, execute

READ_KEYWORDS = "query columns meta limit"
# As in hl_upkeep_service and hl_upkeep_stage.
COMPACT, CLEAN, ARCHIVE, CLUSTER = range(4)
RUNNING = 0


@dataclass(frozen=True)
class Upkeep:
    """One plan that a service carried out, or with `dry_run` would."""

    instant: str | None
    input_files: int
    input_bytes: int
    output_files: int
    output_bytes: int


class Table:
    """The Hudi table at `path`. It holds nothing open, and each call sees the newest commit.

    The options are the flags of `hoodlet read`, such as `as_of`, `begin`, `end` and `columns`; methods take them too.
    """

    def __init__(self, path: Location, **options: Value) -> None:
        check_keywords(READ_KEYWORDS, options)
        location = text(path, "path").decode(errors="surrogateescape")
        self.path = location if "://" in location or location.startswith("file:") else str(Path(location).absolute())
        self._keywords = options
        self.to_batches(limit=0).close()

    def __repr__(self) -> str:
        return f"hoodlet.Table({self.path!r})"

    def _options(self, groups: str, keywords: Mapping[str, Value]) -> Options:
        check_keywords(groups, keywords)
        merged: dict[str, object] = {**self._keywords, **keywords}
        own, more = self._keywords.get("options"), keywords.get("options")
        if isinstance(own, Mapping) and isinstance(more, Mapping):
            merged["options"] = {**own, **more}
        return Options(merged)

    def _call(self, function: str, options: Options, *arguments: object) -> None:
        interruptibly(lambda: call(function, text(self.path, "path"), options, *arguments), options.cancel)

    def _rows(self, function: str, options: Options, *arguments: object) -> Rows:
        return interruptibly(lambda: rows_of(function, text(self.path, "path"), options, *arguments), options.cancel)

    def as_of(self, time: str | date) -> "Table":
        """The table as it was at an instant or a time."""
        return Table(self.path, **{**self._keywords, "as_of": time})

    def changes(self, begin: str | date, end: str | date | None = None) -> "Table":
        """Only the rows that commits after `begin`, and up to `end`, wrote."""
        return Table(self.path, **{**self._keywords, "begin": begin, "end": end})

    @property
    def schema(self) -> pa.Schema:
        return self.to_arrow(limit=0).schema

    def to_batches(self, **options: Value) -> Rows:
        """For more rows than fit in memory."""
        return self._rows("hl_read", self._options(READ_KEYWORDS, options))

    def to_arrow(self, **options: Value) -> pa.Table:
        settings = self._options(READ_KEYWORDS, options)
        return interruptibly(lambda: rows_of("hl_read", text(self.path, "path"), settings).read_all(), settings.cancel)

    def to_pandas(self, **options: Value) -> Any:
        return self.to_arrow(**options).to_pandas()

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object:
        return self.to_batches().__arrow_c_stream__(requested_schema)

    def sql(self, statement: str, name: str | None = None, **options: Value) -> pa.Table:
        """Runs one statement, in which the table is called `name`, or else after its folder."""
        return execute(statement, [(name, self.path)], self._options(SQL_KEYWORDS, options))

    def describe(self, **options: Value) -> dict[str, Any]:
        """Its settings, schema, sizes, last commit and Kafka offsets; given `brokers`, its lag too."""
        facts: dict[str, Any] = (
            self._rows("hl_inspect_table", self._options("brokers", options)).read_all().to_pylist()[0]
        )
        return facts

    def timeline(self, *, all: bool = False) -> pa.Table:
        """The active instants, oldest first; with `all`, the archived ones too."""
        return self._rows("hl_inspect_timeline", self._options("all", {"all": all}), None).read_all()

    def files(self) -> pa.Table:
        """The newest slice of each file group."""
        return self._rows("hl_inspect_files", self._options("", {})).read_all()

    def verify(self) -> pa.Table:
        """A row for each finding; none if the table is healthy."""
        stream = Stream()
        self._call("hl_verify", self._options("", {}), None, byref(stream), (c_uint64 * 4)())
        return Rows(stream).read_all()

    def _run(self, service: int, options: Mapping[str, Value]) -> list[Upkeep]:
        done = []

        def note(now: UpkeepProgress) -> None:
            if now.stage != RUNNING:
                sizes = now.input_files, now.input_bytes, now.output_files, now.output_bytes
                done.append(Upkeep(now.instant and now.instant.decode(), *sizes))

        settings = self._options("upkeep service compression max_file_size sort_by drop_metadata_indexes", options)
        self._call("hl_upkeep_run", settings, c_int(service), observer(UpkeepProgress, note))
        return done

    def compact(self, **options: Value) -> list[Upkeep]:
        """Merges all logs into new base files."""
        return self._run(COMPACT, options)

    def clean(self, **options: Value) -> list[Upkeep]:
        """Removes the files that no retained commit needs."""
        return self._run(CLEAN, options)

    def archive(self, **options: Value) -> list[Upkeep]:
        """Moves the oldest instants out of the active timeline."""
        return self._run(ARCHIVE, options)

    def cluster(self, **options: Value) -> list[Upkeep]:
        """Merges small file groups."""
        return self._run(CLUSTER, options)

    def sync(self, **options: Value) -> None:
        """Registers the table and its partitions in a Hive metastore."""
        self._call("hl_catalog_sync", self._options("catalog", options), None)

    def savepoint(self, instant: str | None = None, *, comment: str | None = None) -> str:
        """Shields the files of a commit, by default the newest, from cleaning. Returns its instant."""
        saved = ctypes.create_string_buffer(INSTANT_SIZE)
        settings = self._options("comment", {"comment": comment})
        self._call("hl_savepoint_create", settings, None if instant is None else text(instant, "instant"), saved)
        return saved.value.decode()

    def savepoints(self) -> pa.Table:
        return self._rows("hl_savepoint_list", self._options("", {})).read_all()

    def delete_savepoint(self, instant: str) -> None:
        self._call("hl_savepoint_delete", self._options("", {}), text(instant, "instant"))

    def _go_back(self, function: str, instant: str) -> int:
        undone = c_uint64()
        self._call(function, self._options("", {}), text(instant, "instant"), byref(undone))
        return undone.value

    def rollback(self, instant: str) -> int:
        """Undoes the newest commit, or an unfinished write. Returns the number of writes undone."""
        return self._go_back("hl_rollback_commit", instant)

    def restore(self, instant: str) -> int:
        """Undoes all writes after a commit. Returns their number."""
        return self._go_back("hl_restore", instant)
