"""Java Hudi reads, and goes on writing, a metadata table that Hoodlet keeps."""

import itertools
import operator
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from harness import every_type, metadata_table
from harness.hoodlet import Hoodlet
from harness.metadata_table import COLUMN_STATS, COMPACT_EVERY, RECORD_INDEX, completed, folder_of, indexes
from harness.model import DELETED, History
from harness.rows import META_COLUMNS, sorted_rows, to_jsonl
from harness.spark import Spark
from harness.steps import killed_at_step
from harness.table_files import data_files

RELEASES = {5: "0.12.2", 6: "0.15.0", 8: "1.0.2", 9: "1.2.0"}
SCHEMA = f"id string, ts long, region string, fare double, {DELETED} boolean"
WRITE = "hoodie.datasource.write."
SKIPPING = {
    "hoodie.metadata.enable": True,
    "hoodie.enable.data.skipping": True,
    "hoodie.metadata.index.column.stats.enable": True,
    "hoodie.fileIndex.dataSkippingFailureMode": "strict",
}
# Under these, a few commits are enough for every service.
HURRIED = {
    COMPACT_EVERY: 3,
    "hoodie.cleaner.commits.retained": 2,
    "hoodie.keep.min.commits": 4,
    "hoodie.keep.max.commits": 5,
    "hoodie.compact.inline.max.delta.commits": 3,
}


def matrix(quick=""):
    cases = {f"v{version}-{kind}": (version, kind) for version, kind in itertools.product(RELEASES, ["cow", "mor"])}
    marks = {name: () if name in quick.split() else pytest.mark.soak for name in cases}
    return pytest.mark.parametrize(
        ("version", "kind"), [pytest.param(*case, id=name, marks=marks[name]) for name, case in cases.items()]
    )


@dataclass
class Shared:
    """A table that both engines write, beside the model of its rows."""

    hoodlet: Hoodlet
    spark: Spark
    path: Path
    version: int
    kind: str
    settings: dict = field(default_factory=dict)

    def __post_init__(self):
        self.history = History(1, lambda source: {"fare": source.choice([None, source.random()])}, ["north", "华东"])
        self.keys = set()
        self.services = set()

    def next_batch(self):
        # Java's releases differ on late rows, whoever wrote the table.
        batch = self.history.next_batch(late_rows=False)
        self.keys |= {row["id"] for row in batch}
        return batch

    @property
    def flags(self):
        shape = ["--key", "id", "--order-by", "ts", "--partition-by", "region", "--schema", SCHEMA]
        unpadded = ["--small-file-limit", 0] if self.kind == "mor" else []  # Or no log would be written.
        settings = [part for setting in self.settings.items() for part in ("-o", "{}={}".format(*setting))]
        return [*shape, "--table-version", self.version, "--type", self.kind, *unpadded, *settings]

    def write(self, *flags, commits=1):
        for _ in range(commits):
            assert "built again" not in self.hoodlet.write(self.path, self.next_batch(), *self.flags, *flags).stderr
            self.note_services()

    def hand_over(self):
        """Hudi 1.0 cannot read its own log record after a delete without an ordering value."""
        if (self.version, self.kind) == (8, "mor") and self.path.exists():
            self.hoodlet.run("compact", self.path)

    def write_with_java(self, options=None, commits=1):
        job = {
            WRITE + "table.type": "MERGE_ON_READ" if self.kind == "mor" else "COPY_ON_WRITE",
            WRITE + "recordkey.field": "id",
            WRITE + "precombine.field": "ts",
            WRITE + "partitionpath.field": "region",
            WRITE + "operation": "upsert",
            "hoodie.metadata.enable": True,
            "hoodie.compact.inline": self.kind == "mor",
        }
        for _ in range(commits):
            self.spark.write(self.path, self.next_batch(), SCHEMA, job | self.settings | (options or {}))
            self.note_services()

    def note_services(self):
        for name, table in (("table", self.path), ("metadata", folder_of(self.path))):
            done = {action for action in ("commit", "clean") if completed(table, action)}
            self.services |= {
                f"{name} {what}" for what in done | ({"archive"} if metadata_table.has_archive(table) else set())
            }

    def check(self, *, without=True, unlisted=()):
        expected = self.history.model.rows()
        stored = self.spark.read(self.path, meta=True, options={"hoodie.metadata.enable": True})
        assert sorted_rows({key: row[key] for key in row.keys() - META_COLUMNS} for row in stored) == expected
        if without:
            assert self.spark.read(self.path, options={"hoodie.metadata.enable": False}) == expected
        self.hoodlet.run("verify", self.path)
        has = indexes(self.path)
        columns = ["ts", "fare"] if "column_stats" in has else []
        keys = sorted(self.keys) if "record_index" in has else []
        metadata_table.assert_java_finds_it_true(self.spark, self.path, columns, keys, stored, unlisted)
        # Only the newest files hold these, in one partition or both.
        recent = sorted(row["ts"] for row in expected)[-3]
        found = self.spark.read(self.path, options=SKIPPING, where=f"ts >= {recent}")
        assert found == [row for row in expected if row["ts"] >= recent]


@pytest.fixture
def shared_table(hoodlet, spark_with_hudi, table, version, kind):
    return Shared(hoodlet, spark_with_hudi(RELEASES[version]), table, version, kind)


EVERY_SERVICE = {f"{name} {what}" for name in ("table", "metadata") for what in ("commit", "clean", "archive")}


def java_indexes(version):
    """The options under which Java keeps every index. It drops those that its job does not ask for."""
    records = {"hoodie.metadata.record.index.enable": True, "hoodie.index.type": "RECORD_INDEX"}
    return {"hoodie.metadata.index.column.stats.enable": True} | (records if version > 5 else {})


@matrix(quick="v9-mor")
def test_java_takes_over_a_metadata_table_that_we_built_and_looked_after(shared_table, version):
    shared = shared_table
    shared.settings = HURRIED
    shared.write(commits=2)
    shared.write(*COLUMN_STATS, *RECORD_INDEX, commits=9)
    assert shared.services == EVERY_SERVICE
    had = indexes(shared.path)
    assert len(had) == {5: 2, 6: 3, 8: 4, 9: 4}[version]
    shared.check(without=False)

    shared.hand_over()
    shared.write_with_java(java_indexes(version) | {COMPACT_EVERY: 1})
    shared.write(commits=4)
    assert indexes(shared.path) == had
    shared.check(without=False)


@matrix()
@pytest.mark.timeout(1800)
def test_spark_and_hoodlet_take_turns_under_default_settings(shared_table):
    shared = shared_table
    # Hoodlet's default keeps five minutes' files as well, which no test waits for.
    retention = ("--retain-commits", 10)
    for _ in range(2):
        shared.hand_over()
        shared.write_with_java()
        shared.check()
        shared.write(*retention, commits=21)
        shared.check()
    assert shared.services == EVERY_SERVICE
    shared.hand_over()
    shared.write_with_java()
    shared.check()


@matrix()
def test_java_heals_a_write_that_was_killed_between_the_two_timelines(shared_table, version, kind, killer):
    shared = shared_table
    metadata = folder_of(shared.path)
    shared.write(*COLUMN_STATS, *RECORD_INDEX, commits=2)
    shared.hand_over()
    doomed = to_jsonl(row | {"ts": 10**9, "fare": -1.0} for row in shared.history.model.rows())
    logs = set(metadata.glob("column_stats/.*.log.*"))
    committed_files = set(data_files(shared.path))

    def is_between():
        if (kind == "cow") == (version in (5, 8)):
            return metadata_table.pending(shared.path) & completed(metadata)
        return metadata_table.pending(metadata) and set(metadata.glob("column_stats/.*.log.*")) - logs

    assert killed_at_step(shared.hoodlet, killer, shared.path, doomed, is_between)
    assert shared.spark.read(shared.path, options=SKIPPING) == shared.history.model.rows()
    doomed_logs = {name for name in set(data_files(shared.path)) - committed_files if ".log." in name}
    shared.write_with_java(java_indexes(version) | {"hoodie.compact.inline": False})
    assert not metadata_table.pending(shared.path)
    shared.write()
    # Hudi 0.12 cancels their blocks and leaves them, but lists only the logs that do the cancelling.
    shared.check(without=False, unlisted=doomed_logs if version == 5 else ())


@matrix()
def test_java_reads_it_after_every_kind_of_instant(shared_table, hoodlet, table):
    shared = shared_table
    model = shared.history.model
    shared.write(*COLUMN_STATS, *RECORD_INDEX, commits=3)
    hoodlet.run("cluster", table)
    shared.check()

    doomed = [row | {"ts": 10**9, "id": row["id"] + suffix} for row in model.rows() for suffix in ("", "'")]
    shared.keys |= {row["id"] for row in doomed}
    hoodlet.write(table, doomed)
    hoodlet.run("rollback", table, hoodlet.commits(table)[-1])
    shared.check()

    saved = hoodlet.commits(table)[-1]
    hoodlet.run("savepoint", table, saved)
    hoodlet.write(table, doomed)
    hoodlet.write(table, doomed[:5], "--op", "insert_overwrite_table")
    hoodlet.run("restore", table, saved)
    shared.check()

    north = [row for row in model.rows() if row["region"] == "north"]
    hoodlet.write(table, north[:4], "--op", "insert_overwrite")
    model.upsert(row | {DELETED: True} for row in north[4:])
    hoodlet.run("write", table, "-", "--op", "delete_partition", "--partitions", "华东")
    model.upsert(row | {DELETED: True} for row in model.rows() if row["region"] == "华东")
    shared.check()


@matrix(quick="v9-mor")
def test_skipping_finds_the_least_and_greatest_value_of_every_type(hoodlet, spark_with_hudi, table, version, kind):
    spark = spark_with_hudi(RELEASES[version])
    # Older statistics cannot hold so wide a decimal, and no release compares bytes.
    left_out = {"blob"} | ({"exact"} if version < 9 else set())
    columns = {
        name: sorted(values, key=float if type_name.startswith("decimal") else None)
        for name, (type_name, values) in every_type.COLUMNS.items()
        if "<" not in type_name and name not in left_out
    }
    schema = ", ".join(f"{name} {every_type.TYPES[name]}" for name in ["id", "ts", "region", *columns])
    flags = ["--key", "id", "--order-by", "ts", "--partition-by", "region", "--schema", schema, "--type", kind]
    ends = {"least": operator.itemgetter(0), "greatest": operator.itemgetter(-1)}
    empty = [{"id": end, "ts": 1, "region": end} for end in ends]
    hoodlet.write(table, empty, *flags, "--table-version", version, *COLUMN_STATS)
    filled = [row | {name: ends[row["id"]](values) for name, values in columns.items()} for row in empty]
    hoodlet.write(table, filled)
    hoodlet.write(table, [{"id": "nan", "ts": 1, "region": "nan", "amount": "NaN"}])

    def found(condition):
        return [row["id"] for row in spark.read(table, options=SKIPPING, where=condition)]

    for row in filled:
        equalities = [f"{name} = cast('{row[name]}' as {every_type.TYPES[name]})" for name in columns]
        assert found(" and ".join(equalities)) == [row["id"]]
    assert found("amount > 1e308") == ["greatest", "nan"]
