"""kill -9 at every step that changes a file. Rows are inserted, so that a replay would show."""

import shutil
from functools import partial

import pytest

from harness.steps import fail_at_each_step
from harness.streaming import numbered, rows

soak = partial(pytest.param, marks=pytest.mark.soak)


def assert_restart_mends_everything(stream, topic, wanted):
    stream.catch_up()
    assert stream.rows() == wanted
    assert stream.checkpoint() == {topic: [len(wanted)]}
    timeline = stream.hoodlet.timeline(stream.table, "--all")
    assert {entry["state"] for entry in timeline} == {"completed"}
    assert all(path.stat().st_size for path in stream.table.glob(".hoodie/timeline/*commit"))
    commits = [entry["instant"] for entry in timeline if entry["action"].endswith("commit")]
    data_files = [path.name for path in stream.table.glob("[!.]*/*") if "partition_metadata" not in path.name]
    assert data_files
    assert [name for name in data_files if not any(instant in name for instant in commits)] == []


@pytest.mark.soak
@pytest.mark.parametrize("table_type", ["mor", "cow"])
def test_a_kill_during_a_commit_or_its_rollback_loses_and_repeats_nothing(
    kafka, topic, stream_of, killer, tmp_path, table_type
):
    stream = stream_of("--topic", topic, "--type", table_type, "--op", "insert", "--partition-by", "v", "--group", "")
    committed, in_flight = rows("a/1/x b/1/x c/1/x"), rows("d/1/x e/1/x f/1/new")
    kafka.produce(topic, committed)
    stream.catch_up()
    kafka.produce(topic, in_flight)
    before, almost = shutil.copytree(stream.table, tmp_path / "before"), tmp_path / "almost"

    counts = []
    for _ in fail_at_each_step(stream, killer, stream.table, before):
        seen = stream.rows()
        assert seen in (committed, committed + in_flight)
        counts.append(len(seen))
        if seen == committed:
            shutil.rmtree(almost, ignore_errors=True)
            shutil.copytree(stream.table, almost)
        assert_restart_mends_everything(stream, topic, committed + in_flight)
    assert counts.count(3) > 10
    assert counts.count(6) > 0

    # The last kill before the commit left the most to roll back. The sweep ends once the next commit has begun.
    steps = 0
    for _ in fail_at_each_step(stream, killer, stream.table, almost):
        assert stream.rows() == committed
        timeline = stream.hoodlet.timeline(stream.table)
        assert_restart_mends_everything(stream, topic, committed + in_flight)
        steps += 1
        if [entry["action"] for entry in timeline[-2:]] == ["rollback", timeline[0]["action"]]:
            break
    assert steps > 5


@pytest.mark.parametrize("stride", [6, soak(1)])
def test_a_kill_while_the_table_is_made_needs_no_repair(kafka, topic, stream_of, killer, stride):
    stream = stream_of("--topic", topic, "--op", "insert", "--partition-by", "v", "--group", "")
    kafka.produce(topic, numbered("k", 3))
    steps = 0
    for _ in fail_at_each_step(stream, killer, stream.table, None, stride=stride):
        assert_restart_mends_everything(stream, topic, numbered("k", 3))
        steps += 1
    assert steps > 10 / stride


@pytest.mark.parametrize("stride", [9, soak(1)])
def test_a_kill_among_a_log_compaction_cleaning_and_archiving_needs_no_repair(
    kafka, topic, stream_of, killer, tmp_path, stride
):
    upkeep = ("--compact-every", 1, "--retain-commits", 1, "--keep-min-commits", 2, "--keep-max-commits", 3)
    layout = ("--type", "mor", "--index", "bucket", "--buckets", 1, "--partition-by", "v")
    stream = stream_of(
        "--topic", topic, "--op", "insert", "--group", "", *layout, *upkeep, "--auto-archive", "--auto-clean"
    )
    kafka.produce(topic, numbered("k", 3))
    stream.catch_up("--max-offsets-per-trigger", 1, "--auto-archive=false", "--auto-clean=false")
    kafka.produce(topic, numbered("k", 3, 3))
    before = shutil.copytree(stream.table, tmp_path / "before")

    counts = set()
    for _ in fail_at_each_step(stream, killer, stream.table, before, stride=stride):
        seen = stream.rows()
        assert seen in (numbered("k", 3), numbered("k", 6))
        counts.add(len(seen))
        assert_restart_mends_everything(stream, topic, numbered("k", 6))
        assert stream.hoodlet.jsonl("verify", stream.table) == []
    assert counts == {3, 6}
    timeline = stream.hoodlet.timeline(stream.table, "--all")
    assert {entry["action"] for entry in timeline} == {"deltacommit", "commit", "clean"}
    assert len(stream.hoodlet.timeline(stream.table)) < len(timeline)
