"""Java Hudi takes over a table that Hoodlet wrote, and hands it back."""

import itertools
import shutil
import signal

import pytest

from harness import every_type
from harness.rows import to_jsonl

MERGE_ON_READ = ["mor-simple-partitioned", "mor-simple-flat", "mor-bucket-partitioned"]


@pytest.fixture
def cells():
    return every_type.cells_that_java_can_write


def assert_both_read_the_model(subject, spark):
    assert spark.read(subject.path) == subject.model.rows()
    assert subject.hoodlet.read(subject.path) == subject.model.rows()


@pytest.mark.parametrize("subject", ["cow-simple-partitioned", "cow-bucket-flat", *MERGE_ON_READ], indirect=True)
def test_taking_turns_to_upsert_leaves_one_row_for_each_key(subject, spark):
    for _ in range(3):
        subject.upsert()

    subject.upsert_with_java(spark)
    assert_both_read_the_model(subject, spark)

    subject.upsert()
    assert_both_read_the_model(subject, spark)


@pytest.mark.parametrize(
    "subject",
    [MERGE_ON_READ[0], *(pytest.param(each, marks=pytest.mark.soak) for each in MERGE_ON_READ[1:])],
    indirect=True,
)
def test_each_side_compacts_the_others_logs(subject, hoodlet, spark):
    for _ in range(3):
        subject.upsert()
    subject.upsert_with_java(spark)

    spark.compact(subject.path)
    assert spark.read(subject.path, read_optimized=True) == subject.model.rows()
    assert hoodlet.read(subject.path, "--read-optimized") == subject.model.rows()

    subject.upsert()
    subject.upsert_with_java(spark)
    hoodlet.run("compact", subject.path)
    assert spark.read(subject.path, read_optimized=True) == subject.model.rows()

    subject.upsert_with_java(spark)
    assert_both_read_the_model(subject, spark)


def die_just_before_committing(subject, killer, scratch):
    """Leaves the table as the last kill -9 that comes before the commit does, and returns the dead instant."""
    hoodlet, table = subject.hoodlet, subject.path
    committed = hoodlet.commits(table)
    updates = [every_type.as_message(row) | {"ts": 10**9, "note": "never committed"} for row in subject.model.rows()]
    messages = to_jsonl([*updates, updates[0] | {"id": "stray", "region": "abandoned"}])
    before, almost = shutil.copytree(table, scratch / "before"), scratch / "almost"
    aim = {"LD_PRELOAD": str(killer), "KILL_UNDER": str(table), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    for step in itertools.count(1):
        result = hoodlet.run("write", table, "-", stdin=messages, status=None, env=aim | {"KILL_AT_STEP": str(step)})
        if len(list(table.glob(".hoodie/timeline/*_*commit"))) > len(committed):
            break
        assert result.returncode == -signal.SIGKILL, result.stderr
        shutil.rmtree(almost, ignore_errors=True)
        table.rename(almost)
        shutil.copytree(before, table)
    shutil.rmtree(table)
    almost.rename(table)
    [dead] = [entry["instant"] for entry in hoodlet.timeline(table) if entry["state"] == "inflight"]
    return dead


@pytest.mark.parametrize("subject", ["cow-simple-partitioned", "mor-simple-partitioned"], indirect=True)
def test_java_ignores_an_unfinished_write_and_rolls_it_back(subject, hoodlet, spark, killer, tmp_path):
    subject.upsert()
    subject.upsert()
    dead = die_just_before_committing(subject, killer, tmp_path)
    assert len(list(subject.path.glob(f"[!.]*/*{dead}*"))) >= 4
    assert spark.read(subject.path) == subject.model.rows()

    subject.upsert_with_java(spark)

    # A lone Java writer does not look at heartbeats.
    assert list(subject.path.rglob(f"*{dead}*")) == [subject.path / ".hoodie/.heartbeat" / dead]
    timeline = hoodlet.timeline(subject.path)
    assert [entry["state"] for entry in timeline if entry["action"] == "rollback"] == ["completed"]
    assert_both_read_the_model(subject, spark)

    subject.upsert()
    assert list(subject.path.rglob(f"*{dead}*")) == []
    assert_both_read_the_model(subject, spark)
