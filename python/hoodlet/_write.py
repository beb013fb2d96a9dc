"""Rows into a table."""

from ctypes import byref
from dataclasses import dataclass

from hoodlet._interrupt import interruptibly
from hoodlet._native import WriteProgress, call, observer, text
from hoodlet._options import Location, Options, Value, check_keywords
from hoodlet._rows import Data, export


@dataclass(frozen=True)
class Commit:
    instant: str
    records: int
    stale: int
    """Records dropped for their ordering value, and deletes of unknown keys."""
    filtered: int
    """Records for which `sql` gave no row."""
    nulled: int
    """Values that `lenient` replaced by null."""


def commit_of(progress: WriteProgress) -> Commit:
    return Commit(progress.instant.decode(), progress.records, progress.stale, progress.filtered, progress.nulled)


def write(path: Location, data: Data, **options: Value) -> Commit:
    """Writes `data` to the table at `path` as one commit, making the table if there is none.

    The options are the flags of `hoodlet write`, such as `key="id"`, `order_by="ts"` and `partition_by=["city"]`.
    """
    check_keywords("write input table service catalog", options)
    location, settings = text(path, "path"), Options(options)
    commits = []

    def note(now: WriteProgress) -> None:
        if now.instant is not None:
            commits.append(commit_of(now))

    stream = export(data)
    interruptibly(
        lambda: call("hl_write", location, settings, byref(stream), observer(WriteProgress, note)), settings.cancel
    )
    return commits[0]
