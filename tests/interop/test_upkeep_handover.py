"""Java Hudi and Hoodlet take turns to look after one table."""

import pytest

from harness.rows import sorted_rows
from harness.table_files import data_files

SLOW = pytest.mark.soak
SCHEMA = "id string, ts long, part string"
PAIRS = [
    pytest.param(5, "0.12.2", "mor", marks=SLOW),
    pytest.param(6, "0.15.0", "mor", marks=SLOW),
    pytest.param(6, "0.15.0", "cow", marks=SLOW),
    pytest.param(8, "1.0.2", "mor", marks=SLOW),
    pytest.param(9, "1.2.0", "mor"),
    pytest.param(9, "1.2.0", "cow", marks=SLOW),
]
UPKEEP = {
    "hoodie.compact.inline.max.delta.commits": 2,
    "hoodie.cleaner.commits.retained": 1,
    "hoodie.keep.min.commits": 2,
    "hoodie.keep.max.commits": 3,
}


class Turns:
    """Each write updates two of six keys, so a lost commit or a replayed log shows."""

    def __init__(self, hoodlet, table, spark, version, table_type):
        self.hoodlet, self.table, self.spark, self.table_type = hoodlet, table, spark, table_type
        self.model = {}
        self.ts = 0
        self.commits = set()
        flags = ["--schema", SCHEMA, "--key", "id", "--order-by", "ts", "--partition-by", "part", "--type", table_type]
        flags += ["--table-version", version, "--small-file-limit", 0]
        flags += [part for key, value in UPKEEP.items() for part in ("-o", f"{key}={value}")]
        hoodlet.write(table, self.batch(range(6)), *flags)

    def batch(self, keys=None):
        self.ts += 1
        rows = [
            {"id": f"k{key}", "ts": self.ts, "part": f"p{key % 2}"} for key in keys or (self.ts % 6, 5 - self.ts % 6)
        ]
        self.model |= {row["id"]: row for row in rows}
        return rows

    def write(self, *flags, count=1):
        for _ in range(count):
            self.hoodlet.write(self.table, self.batch(), *flags)
            self.commits |= set(self.hoodlet.commits(self.table))

    def write_with_java(self, **more):
        options = {
            "hoodie.datasource.write.operation": "upsert",
            "hoodie.datasource.write.table.type": "MERGE_ON_READ" if self.table_type == "mor" else "COPY_ON_WRITE",
            "hoodie.datasource.write.recordkey.field": "id",
            "hoodie.datasource.write.precombine.field": "ts",
            "hoodie.datasource.write.partitionpath.field": "part",
            "hoodie.index.type": "SIMPLE",
            "hoodie.parquet.small.file.limit": 0,
            "hoodie.compact.inline": self.table_type == "mor",
            "hoodie.commits.archival.batch": 1,
        }
        self.spark.write(self.table, self.batch(), SCHEMA, options | UPKEEP | more)
        self.commits |= set(self.hoodlet.commits(self.table))

    def unfinish_newest(self, action):
        """As if its writer had died just before the end."""
        folder = self.table / ".hoodie"
        max([*folder.glob(f"2*.{action}"), *folder.glob(f"timeline/2*.{action}")]).unlink()

    def assert_both_read_the_model(self):
        assert self.spark.read(self.table) == sorted_rows(self.model.values())
        assert self.hoodlet.read(self.table) == sorted_rows(self.model.values())

    def assert_nothing_is_pending_or_lost(self):
        timeline = self.hoodlet.timeline(self.table, "--all")
        assert {entry["state"] for entry in timeline} == {"completed"}
        assert self.commits <= {entry["instant"] for entry in timeline}


@pytest.fixture
def turns(hoodlet, table, spark_with_hudi, version, release, table_type):
    return Turns(hoodlet, table, spark_with_hudi(release), version, table_type)


@pytest.mark.parametrize(("version", "release", "table_type"), PAIRS)
def test_each_side_finishes_the_others_plans_and_adds_to_its_archive(turns, hoodlet, table):
    turns.write(count=20)
    turns.write("--services=false", count=6)
    hoodlet.run("clean", table)
    turns.unfinish_newest("clean")
    if turns.table_type == "mor":
        hoodlet.run("compact", table)
        turns.unfinish_newest("commit")
    turns.assert_both_read_the_model()

    oldest, files = hoodlet.commits(table)[0], data_files(table)
    turns.write_with_java()
    turns.write_with_java()
    turns.assert_nothing_is_pending_or_lost()
    assert oldest not in hoodlet.commits(table)
    assert files - data_files(table)

    turns.unfinish_newest("clean")
    if turns.table_type == "mor":
        scheduling = {"hoodie.compact.inline": False, "hoodie.compact.schedule.inline": True}
        turns.write_with_java(
            **scheduling, **{"hoodie.compact.inline.max.delta.commits": 1, "hoodie.clean.automatic": False}
        )
        assert "requested" in {entry["state"] for entry in hoodlet.timeline(table)}
    javas = hoodlet.commits(table)
    turns.write("--services=true", count=6)
    turns.assert_nothing_is_pending_or_lost()
    assert not set(javas) & set(hoodlet.commits(table))
    turns.assert_both_read_the_model()

    turns.spark.sql(f"create table archived_{turns.table_type} using hudi location '{table}'")
    listed = turns.spark.sql(
        f"call show_archived_commits(table => 'archived_{turns.table_type}', limit => 1000, "
        "start_ts => '20000101000000000', end_ts => '29990101000000000')"
    )
    assert {row["commit_time"] for row in listed} == turns.commits - set(hoodlet.commits(table))


@pytest.mark.parametrize(("version", "release", "table_type"), PAIRS)
def test_java_respects_a_savepoint_and_carries_on_after_a_restore(turns, hoodlet, table):
    turns.write(count=4)
    hoodlet.run("savepoint", table)
    saved, model = hoodlet.commits(table)[-1], dict(turns.model)
    turns.write("--services=false", count=3)
    turns.write_with_java()
    turns.write("--services=true", count=3)

    hoodlet.run("restore", table, saved)
    turns.model = model
    turns.assert_both_read_the_model()
    hoodlet.run("savepoint", table, saved, "--delete")
    turns.write_with_java()
    turns.assert_both_read_the_model()


@SLOW
@pytest.mark.parametrize(("version", "release", "table_type"), PAIRS[1:])
def test_each_side_restores_to_the_others_savepoint(turns, hoodlet, table):
    name = f"restored_{turns.table_type}"
    turns.write(count=4)
    turns.spark.sql(f"create table {name} using hudi location '{table}'")
    for java_saves in (False, True):
        saved, model = hoodlet.commits(table)[-1], dict(turns.model)
        if java_saves:
            turns.spark.sql(f"call create_savepoint(table => '{name}', commit_time => '{saved}')")
        else:
            hoodlet.run("savepoint", table)
        turns.write(count=5)
        if java_saves:
            hoodlet.run("restore", table, saved)
        else:
            turns.spark.sql(f"call rollback_to_savepoint(table => '{name}', instant_time => '{saved}')")
        turns.model = model
        turns.assert_both_read_the_model()
        turns.write()


@SLOW
@pytest.mark.parametrize(("version", "release", "table_type"), [(6, "1.2.0", "mor")])
def test_java_upgrades_a_table_with_our_archive(turns, table):
    turns.write(count=20)
    turns.write_with_java()
    assert "hoodie.table.version=9" in (table / ".hoodie/hoodie.properties").read_text()
    turns.write(count=4)
    turns.assert_nothing_is_pending_or_lost()
    turns.assert_both_read_the_model()
