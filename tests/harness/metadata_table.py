"""A table's metadata table as its folder shows it, and as Java Hudi reads it."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import pyarrow.parquet

from harness.java_tables import properties
from harness.rows import Row
from harness.spark import Spark
from harness.table_files import data_files

ENABLE = ("-o", "hoodie.metadata.enable=true")
COLUMN_STATS = ("-o", "hoodie.metadata.index.column.stats.enable=true")
RECORD_INDEX = (
    "-o",
    "hoodie.metadata.record.index.enable=true",
    "-o",
    "hoodie.metadata.record.index.min.filegroup.count=2",
)
COMPACT_EVERY = "hoodie.metadata.compact.max.delta.commits"


def folder_of(table: Path) -> Path:
    return table / ".hoodie/metadata"


def indexes(table: Path) -> set[str]:
    return set(filter(None, properties(table).get("hoodie.table.metadata.partitions", "").split(",")))


def instant_files(table: Path) -> list[str]:
    """The names in a table's active timeline, in either layout."""
    paths = [*table.glob(".hoodie/[0-9]*"), *table.glob(".hoodie/timeline/[0-9]*")]
    return sorted(path.name for path in paths)


def completed(table: Path, action: str = r"\w+") -> set[str]:
    """The times of the completed active instants whose action matches."""
    names = (re.fullmatch(rf"(\d+)(_\d+)?\.(?!inflight){action}", name) for name in instant_files(table))
    return {name[1] for name in names if name}


def pending(table: Path) -> set[str]:
    return {re.split(r"\D", name)[0] for name in instant_files(table)} - completed(table)


def has_archive(table: Path) -> bool:
    return any(table.glob(".hoodie/archived/.commits_*")) or any(table.glob(".hoodie/timeline/history/*.parquet"))


def assert_java_finds_it_true(
    spark: Spark,
    table: Path,
    columns: Iterable[str] = (),
    keys: Iterable[str] = (),
    stored: Iterable[Row] = (),
    unlisted: Collection[str] = (),
) -> None:
    """Compares the files with those on the disk but for the `unlisted`, the statistics of `columns` with what PyArrow
    reads, and the places of `keys` with those of the `stored` rows, which have their meta columns."""
    wanted = list(keys)
    known = spark.request("metadata", table=str(table), columns=list(columns), keys=wanted)
    # Hudi 0.15 gives the size 1 to a log that it has rolled back.
    cancelled = {path: 1 for path, size in known["sizes"].items() if size == 1 and ".log." in path}
    assert (
        known["sizes"]
        == {path: (table / path).stat().st_size for path in data_files(table) if path not in unlisted} | cancelled
    )
    for column, by_file in known["stats"].items():
        assert_stats_are_true(table, column, by_file)
    if wanted:
        places = {
            row["_hoodie_record_key"]: [row["_hoodie_partition_path"], row["_hoodie_file_name"].split("_")[0]]
            for row in stored
        }
        assert known["locations"] == places


def assert_stats_are_true(table: Path, column: str, by_file: Mapping[str, Row]) -> None:
    for path in (table / name for name in data_files(table) if name.endswith(".parquet")):
        values = pyarrow.parquet.ParquetFile(path).read([column])[column].to_pylist()
        present = [value for value in values if value is not None]
        if values:
            stats = by_file[path.name]
            bounds = [stats[end] and stats[end]["value"] for end in ("minValue", "maxValue")]
            # Java gives a column of nulls the bounds 0.
            assert not present or bounds == [min(present), max(present)], (path, column, stats)
            assert (stats["valueCount"], stats["nullCount"]) == (len(values), len(values) - len(present))
