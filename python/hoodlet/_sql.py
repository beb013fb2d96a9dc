"""SQL on tables, by the library's own DuckDB."""

import weakref
from collections.abc import Iterable, Mapping
from ctypes import byref, c_void_p

import pyarrow as pa

from hoodlet._interrupt import interruptibly
from hoodlet._native import Stream, call, lib, text
from hoodlet._options import Location, Options, Value, check_keywords
from hoodlet._rows import Rows

SQL_KEYWORDS = "query timezone drop_metadata_indexes"


class Session:
    def __init__(self, options: Options) -> None:
        self._as_parameter_ = c_void_p()
        call("hl_sql_open", options, byref(self._as_parameter_))
        weakref.finalize(self, lib.hl_sql_free, self._as_parameter_).atexit = False


def execute(statement: str, tables: Iterable[tuple[str | None, Location]], options: Options) -> pa.Table:
    source = text(statement, "the statement")
    session = Session(options)

    def run() -> pa.Table:
        for name, path in tables:
            call("hl_sql_attach", session, None if name is None else text(name, "a table's name"), text(path, "path"))
        stream = Stream()
        call("hl_sql_execute", session, source, byref(stream))
        return Rows(stream).read_all() if stream.release else pa.table({})

    return interruptibly(run, lambda: lib.hl_sql_cancel(session))


def sql(statement: str, tables: Mapping[str, Location] | None = None, **options: Value) -> pa.Table:
    """Runs one statement, in DuckDB's dialect. `tables` gives names to Hudi tables and CSV, JSON or Parquet files."""
    check_keywords(SQL_KEYWORDS, options)
    return execute(statement, dict(tables or {}).items(), Options(options))
