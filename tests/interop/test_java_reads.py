"""Java Hudi reads what Hoodlet wrote, cell for cell."""

import pytest

from harness import every_type
from harness.rows import sorted_rows

LAYOUTS = [
    f"{table_type}-{index}-{layout}"
    for table_type in ("cow", "mor")
    for index in ("simple", "bucket")
    for layout in ("partitioned", "flat")
]
ONE_OF_EACH = ["cow-simple-partitioned", "mor-simple-partitioned", "mor-bucket-flat"]


def assert_meta_columns(spark, subject, instants):
    rows = spark.read(subject.path, meta=True)
    assert len({row["_hoodie_commit_seqno"] for row in rows}) == len(subject.model.rows())
    for row in rows:
        assert row["_hoodie_record_key"] == row["id"]
        assert row["_hoodie_partition_path"] == (row["region"] if subject.partitioned else "")
        assert row["_hoodie_commit_time"] == instants[subject.model.commit_of(row["id"])]


@pytest.mark.parametrize("subject", LAYOUTS, indirect=True)
def test_snapshot_has_every_type_after_inserts_updates_and_deletes(subject, hoodlet, spark):
    subject.upsert()
    assert spark.read(subject.path) == subject.model.rows()
    for _ in range(4):
        subject.upsert()

    assert spark.schema(subject.path) == every_type.TYPES
    assert spark.read(subject.path) == subject.model.rows()
    assert_meta_columns(spark, subject, hoodlet.commits(subject.path))
    assert hoodlet.read(subject.path) == subject.model.rows()


@pytest.mark.parametrize("subject", [layout for layout in LAYOUTS if layout.startswith("mor")], indirect=True)
def test_compaction_moves_the_rows_into_base_files_and_changes_none(subject, hoodlet, spark):
    for _ in range(4):
        subject.upsert()
    instants = hoodlet.commits(subject.path)
    assert spark.read(subject.path, read_optimized=True) != subject.model.rows()

    hoodlet.run("compact", subject.path)
    assert spark.read(subject.path, read_optimized=True) == subject.model.rows()
    assert_meta_columns(spark, subject, instants)

    subject.upsert()
    assert spark.read(subject.path) == subject.model.rows()


@pytest.mark.parametrize("subject", ONE_OF_EACH, indirect=True)
def test_time_travel_gives_each_commits_rows(subject, hoodlet, spark):
    snapshots = []
    for _ in range(3):
        subject.upsert()
        snapshots.append(subject.model.rows())

    assert [spark.read(subject.path, as_of=instant) for instant in hoodlet.commits(subject.path)] == snapshots


@pytest.mark.parametrize("subject", ONE_OF_EACH, indirect=True)
def test_incremental_query_gives_the_rows_that_the_commits_changed(subject, hoodlet, spark):
    # Java merges only the logs in range, so it would report a late row that a snapshot discards.
    changes = {}
    for last in range(4):
        subject.upsert(late_rows=False)
        changes |= {(first, last): subject.model.rows(since_commit=first) for first in range(last + 1)}
    commits = hoodlet.timeline(subject.path)

    for first, last in [(0, 0), (1, 1), (1, 2), (2, 3)]:
        found = spark.read(subject.path, begin=commits[first]["instant"], end=commits[last]["completed"])
        assert found == changes[first, last], f"commits {first} to {last}"


@pytest.mark.parametrize("subject", ["cow-simple-partitioned", "mor-simple-flat"], indirect=True)
@pytest.mark.parametrize("operation", ["insert", "bulk_insert"])
def test_appending_keeps_a_repeated_key(subject, operation, hoodlet, spark):
    rows = subject.history.next_batch()
    for batch in (rows, rows[:3]):
        hoodlet.write(subject.path, map(every_type.as_message, batch), *subject.flags, "--op", operation)

    assert spark.read(subject.path) == sorted_rows(rows + rows[:3])


@pytest.mark.parametrize("subject", ONE_OF_EACH, indirect=True)
def test_rows_streamed_from_kafka(subject, hoodlet, kafka, spark):
    topic = kafka.create_topic(partitions=2)
    source = ["--brokers", kafka.brokers, "--topic", topic, "--until-caught-up", "--max-offsets-per-trigger", 12]
    for _ in range(2):
        messages = subject.next_messages() + subject.next_messages()
        for partition in (0, 1):
            kafka.produce(topic, [row for row in messages if len(row["id"]) % 2 == partition], partition)
        hoodlet.run("ingest", subject.path, *source, *subject.flags)

        assert spark.read(subject.path) == subject.model.rows()
