"""What a table's folder holds, seen without Hoodlet."""

import hashlib
import json
from pathlib import Path
from typing import Any

import fastavro


def data_files(table: Path) -> set[str]:
    """The base files and logs, as paths within the table."""
    paths = (path.relative_to(table) for path in table.rglob("*") if path.is_file())
    return {
        str(path)
        for path in paths
        if path.parts[0] != ".hoodie" and path.suffix != ".crc" and (path.suffix == ".parquet" or ".log." in path.name)
    }


def fingerprint(table: Path) -> dict[Path, str]:
    """Equal before and after only if nothing was changed. Locks' files tell of their last holders, and are left out."""
    files = (path for path in table.rglob("*") if path.is_file() and path.suffix not in (".lock", ".topics"))
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def committed_files(table: Path) -> set[str]:
    """The files that the active commits say they wrote."""
    commits: list[Any] = [json.loads(path.read_text()) for path in (table / ".hoodie").glob("*.*commit")]
    for path in (table / ".hoodie/timeline").glob("*_*.*commit"):
        with path.open("rb") as file:
            commits += fastavro.reader(file)
    return {stat["path"] for commit in commits for stats in commit["partitionToWriteStats"].values() for stat in stats}


def hidden_files(table: Path) -> set[str]:
    """The names of markers, drafts and the files of parts."""
    return {path.name for path in (table / ".hoodie/.temp").rglob("*") if path.is_file()}
