"""Streams Kafka into Apache Hudi tables, and reads, writes and looks after them, with no JVM."""

from hoodlet._errors import (
    ConflictError,
    CorruptError,
    HoodletError,
    InputError,
    NotFoundError,
    OptionError,
    OutcomeUnknownError,
    UnreachableError,
    UnsupportedError,
)
from hoodlet._ingest import IngestCommit, IngestTotals, ingest
from hoodlet._native import lib as _lib
from hoodlet._rows import Rows
from hoodlet._sql import sql
from hoodlet._table import Table, Upkeep
from hoodlet._write import Commit, write

__version__: str = _lib.hl_version().decode()

__all__ = [
    "Commit",
    "ConflictError",
    "CorruptError",
    "HoodletError",
    "IngestCommit",
    "IngestTotals",
    "InputError",
    "NotFoundError",
    "OptionError",
    "OutcomeUnknownError",
    "Rows",
    "Table",
    "UnreachableError",
    "UnsupportedError",
    "Upkeep",
    "ingest",
    "sql",
    "write",
]
