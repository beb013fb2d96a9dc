"""Space runs out with three rows committed and more in flight. test_ingest_dead_letters.py does this to letters."""

import re
import shutil

import pytest

from harness.rows import to_jsonl
from harness.steps import fail_at_each_step
from harness.streaming import TABLE_FLAGS, numbered


@pytest.fixture
def midway(request, kafka, topic, stream_of):
    stream = stream_of("--topic", topic, "--op", "insert", "--group", "", *getattr(request, "param", ()))
    kafka.produce(topic, numbered("k", 3))
    stream.catch_up()
    kafka.produce(topic, numbered("k", 3, 3))
    return stream


def assert_stopped_and_then_mended(stream, topic, result):
    """Returns the error."""
    error = result.stderr.splitlines()[-1]
    assert "No space left" in error
    assert stream.rows() == numbered("k", 3)
    assert stream.checkpoint() == {topic: [3]}
    stream.catch_up()
    assert stream.rows() == numbered("k", 6)
    assert stream.hoodlet.jsonl("verify", stream.table) == []
    assert [path for path in stream.table.glob(".hoodie/.temp/**/*") if path.is_file()] == []
    return error


@pytest.mark.parametrize(
    ("midway", "data_file"),
    [
        pytest.param((), r"\.parquet", marks=pytest.mark.soak),
        (("--type", "mor", "--index", "bucket", "--buckets", 1), r"\.log\."),
    ],
    indirect=["midway"],
)
def test_a_full_disk_at_any_step_of_a_commit_names_the_file(midway, topic, killer, tmp_path, data_file):
    before = shutil.copytree(midway.table, tmp_path / "before")
    results = fail_at_each_step(midway, killer, midway.table, before, fills_disk=True)
    errors = [assert_stopped_and_then_mended(midway, topic, result) for result in results]
    assert all(str(midway.table) in error for error in errors)
    assert any(re.search(data_file, error) for error in errors)
    assert re.search(r"\d_\d+\.(delta)?commit", errors[-1])


def test_a_full_disk_under_a_spill_names_the_folder(hoodlet, midway, topic, killer, tmp_path):
    (spills := tmp_path / "spills").mkdir()
    env = {"TMPDIR": str(spills), "LD_PRELOAD": str(killer), "KILL_UNDER": str(spills)}
    env |= {"KILL_AT_STEP": "1", "FILL_DISK": "1"}
    large = to_jsonl(row | {"v": "x" * 4000} for row in numbered("large", 9000))
    result = hoodlet.run("write", midway.table, "-", *TABLE_FLAGS, "--memory", "128MiB", stdin=large, env=env, status=1)
    assert f"spill file in {spills}" in assert_stopped_and_then_mended(midway, topic, result)
    assert list(spills.iterdir()) == []
