from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import every_type
from harness.hoodlet import Hoodlet
from harness.model import History

BUCKETS = 3


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps these tests in one process, so that each Spark starts only once, and so does the metastore."""
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent) or "metastore" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("spark"))


@dataclass
class Subject:
    """A table of every type that Hoodlet and Java Hudi take turns to write, beside the model of its rows."""

    hoodlet: Hoodlet
    path: Path
    type: str
    index: str
    partitioned: bool
    cells: Callable

    def __post_init__(self):
        self.history = History(1, self.cells, ["north", "new town", "华东"] if self.partitioned else ["all"])
        self.model = self.history.model

    @property
    def flags(self):
        flags = ["--schema", every_type.SCHEMA, "--key", "id", "--order-by", "ts", "--type", self.type]
        flags += ["--index", self.index, *(["--buckets", BUCKETS] if self.index == "bucket" else [])]
        flags += ["--partition-by", "region"] if self.partitioned else []
        # Padding a small file with new keys folds the updates into it too, and no log would be written.
        flags += ["-o", "hoodie.parquet.small.file.limit=0"] if self.type == "mor" else []
        # Only a test compacts, so that it knows which rows are in logs.
        return [*flags, "-o", "hoodie.compact.inline.max.delta.commits=100"]

    def next_messages(self, **kinds):
        return [every_type.as_message(row) for row in self.history.next_batch(**kinds)]

    def upsert(self, **kinds):
        self.hoodlet.write(self.path, self.next_messages(**kinds), *self.flags)

    def upsert_with_java(self, spark):
        options = {
            "hoodie.datasource.write.operation": "upsert",
            "hoodie.datasource.write.table.type": "MERGE_ON_READ" if self.type == "mor" else "COPY_ON_WRITE",
            "hoodie.index.type": self.index.upper(),
            "hoodie.bucket.index.num.buckets": BUCKETS,
        }
        spark.write(self.path, self.history.next_batch(), every_type.SCHEMA, options)


@pytest.fixture
def cells():
    return every_type.random_cells


@pytest.fixture
def subject(request, hoodlet, table, cells):
    """Parametrised indirectly with "TYPE-INDEX-partitioned" or "TYPE-INDEX-flat"."""
    table_type, index, layout = request.param.split("-")
    return Subject(hoodlet, table, table_type, index, layout == "partitioned", cells)
