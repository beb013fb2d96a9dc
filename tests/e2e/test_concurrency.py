"""Several writers on one table."""

import itertools
import json
import os
import signal
import time

import pytest

from harness.process import wait_until
from harness.steps import freeze_at, thaw
from harness.streaming import TABLE_FLAGS, Stream, rows

# A run takes its first turn to open a table that exists, and its second to commit.
BEFORE_COMMIT = ("turn.lock", 2)
IN_COMMIT = (".parquet", 1)
RETRIED = "trying again on top of that"
NO_BEAT_FOR_AN_HOUR = 3600

KINDS = {
    "cow": ("--type", "cow"),
    "mor": ("--type", "mor"),
    "mor-6": ("--type", "mor", "--table-version", "6"),
    "buckets": ("--type", "mor", "--index", "bucket", "--buckets", "4"),
}


@pytest.fixture
def file_of(tmp_path):
    numbers = itertools.count()

    def save(content):
        path = tmp_path / f"rows-{next(numbers)}.json"
        path.write_text("".join(json.dumps(row) + "\n" for row in content))
        return path

    return save


@pytest.fixture
def frozen(hoodlet, killer):
    return lambda moment, *arguments: freeze_at(hoodlet, killer, *moment, *arguments)


def actions(hoodlet, table):
    return [(instant["action"], instant["state"].lower()) for instant in hoodlet.timeline(table, "--all")]


def assert_sound(hoodlet, table):
    hoodlet.run("verify", table)
    assert {state for _, state in actions(hoodlet, table)} == {"completed"}


def test_a_second_ingest_is_refused_in_mid_commit_and_takes_over_from_a_dead_one(hoodlet, stream, kafka, topic, frozen):
    kafka.produce(topic, rows("a/1/x b/1/x"))
    first = frozen(IN_COMMIT, *stream.command, "--op", "insert", "--until-caught-up")
    before = actions(hoodlet, stream.table)
    assert [state for _, state in before] == ["inflight"]
    assert f"{stream.table} is being written by process {first.process.pid} on " in stream.fail("--op", "insert")
    assert actions(hoodlet, stream.table) == before

    first.kill()
    assert "rolling back" in stream.catch_up("--op", "insert").stderr
    assert stream.rows() == rows("a/1/x b/1/x")
    assert_sound(hoodlet, stream.table)


@pytest.mark.parametrize("moment", [BEFORE_COMMIT, IN_COMMIT, (".drafts", 4)], ids=["before", "data", "last file"])
def test_a_frozen_ingest_commits_nothing_once_another_has_taken_over(hoodlet, stream, kafka, topic, frozen, moment):
    kafka.produce(topic, rows("a/1/x"))
    stream.catch_up("--op", "insert")
    kafka.produce(topic, rows("b/1/x"))
    first = frozen(moment, *stream.command, "--op", "insert", "--until-caught-up", "--lease", "1s")
    first.wait_until(lambda: stream.catch_up("--op", "insert", status=None).returncode == 0, "a takeover")
    files = sorted(stream.table.glob("*.parquet")), actions(hoodlet, stream.table)
    assert thaw(first) == 1
    assert "lost the table" in first.log
    assert (sorted(stream.table.glob("*.parquet")), actions(hoodlet, stream.table)) == files
    assert stream.rows() == rows("a/1/x b/1/x")
    assert_sound(hoodlet, stream.table)


def test_a_signal_ends_the_wait_for_a_turn(hoodlet, stream, kafka, topic, file_of, frozen):
    hoodlet.write(stream.table, rows("a/1/x"), *TABLE_FLAGS)
    holder = frozen(IN_COMMIT, "write", stream.table, file_of(rows("b/1/x")))
    kafka.produce(topic, rows("c/1/x"))
    waiting = hoodlet.spawn(*stream.command)
    waiting.wait_for_log("waiting for a turn")
    assert waiting.terminate() == 0
    assert thaw(holder) == 0
    assert stream.rows() == rows("a/1/x b/1/x")


@pytest.mark.parametrize("layout", [(), ("--partition-by", "v")], ids=["one partition", "a partition each"])
def test_ingests_of_different_topics_each_keep_their_offsets(hoodlet, table, stream_of, kafka, layout):
    topics = {name: kafka.create_topic() for name in "pq"}
    streams = [stream_of("--topic", topic, "--op", "insert", *layout) for topic in topics.values()]
    both = stream_of("--topic", ",".join(topics.values()), "--op", "insert")
    runs = [stream.start() for stream in streams]
    expected = []
    for number in range(3):
        for name, topic in topics.items():
            expected += rows(f"{number}{name}/1/{name}")
            kafka.produce(topic, expected[-1:])
        runs[0].wait_until(lambda: hoodlet.run("read", table, status=None).returncode == 0, "the table")
        runs[0].wait_until(lambda expected=expected: hoodlet.read(table) == expected, "the messages")
    assert runs[0].terminate() == 0
    assert f"is being written by process {runs[1].process.pid} on " in both.fail()
    runs[1].kill()
    for stream in (*streams, both):
        assert "done: 0 messages" in stream.catch_up().stderr
    assert hoodlet.read(table) == expected


def test_patterns_that_come_to_share_a_topic_apply_it_once(hoodlet, table, stream_of, kafka):
    first, second = kafka.create_topic(), kafka.create_topic()
    late = f"{first}-late"
    hoodlet.write(table, rows("z/1/z"), *TABLE_FLAGS, "--partition-by", "v")
    runs = [stream_of("--topic-pattern", f"{own}|{late}", "--op", "insert").start() for own in (first, second)]
    kafka.create_topic(name=late)
    kafka.produce(late, rows("a/1/x"))
    wait_until(lambda: any(RETRIED in run.log for run in runs), "one to be overtaken")
    for run in runs:
        run.terminate()
    assert hoodlet.read(table) == rows("a/1/x z/1/z")


@pytest.mark.parametrize("kind", ["cow", "mor", "buckets"])
def test_an_ingest_reads_again_only_the_partitions_of_anothers_commit(hoodlet, stream, kafka, topic, kind):
    kafka.produce(topic, rows("a/5/p b/5/q c/5/q"))
    running = stream.start(*KINDS[kind], "--partition-by", "v", "-o", "hoodie.table.services.enabled=false")
    stream.wait_for_checkpoint(running, {topic: [3]})
    hoodlet.write(stream.table, rows("b/7/q d/7/q e/7/r"))
    hoodlet.write(stream.table, rows("c/9/q"), "--op", "delete")
    time.sleep(0.3)  # A stream looks for news before a batch only if its last look is a quarter of a second old.
    # Had it forgotten this partition too, it would take the stale key for a new one.
    (stream.table / "p").rename(stream.table.parent / "away")
    stale = "" if kind == "buckets" else "a/1/p"
    kafka.produce(topic, rows(f"{stale} b/6/q c/10/q d/8/q e/1/r"))
    stream.wait_for_checkpoint(running, {topic: [8 if stale else 7]})
    assert running.terminate() == 0
    assert not (stream.table / "p").exists()
    (stream.table.parent / "away").rename(stream.table / "p")
    assert stream.rows() == rows("a/5/p b/7/q c/10/q d/8/q e/7/r")
    assert_sound(hoodlet, stream.table)


@pytest.mark.parametrize("kind", KINDS)
def test_an_overtaken_write_is_retried_on_top_of_the_other(hoodlet, table, file_of, frozen, kind):
    hoodlet.write(table, rows("a/1/old"), *TABLE_FLAGS, *KINDS[kind])
    slow = frozen(BEFORE_COMMIT, "write", table, file_of(rows("a/2/slow b/9/slow c/1/slow d/1/slow")))
    hoodlet.write(table, rows("a/3/fast b/1/fast c/9/fast e/1/fast"))
    assert thaw(slow) == 0
    assert slow.log.count(RETRIED) == 1
    assert hoodlet.read(table) == rows("a/3/fast b/9/slow c/9/fast d/1/slow e/1/fast")
    assert_sound(hoodlet, table)


def test_two_writers_make_the_same_table(hoodlet, table, file_of, frozen):
    slow = frozen(("turn.lock", 1), "write", table, file_of(rows("a/1/slow b/2/slow")), *TABLE_FLAGS)
    hoodlet.write(table, rows("a/2/fast b/1/fast"), *TABLE_FLAGS)
    assert thaw(slow) == 0
    assert hoodlet.read(table) == rows("a/2/fast b/2/slow")


@pytest.mark.parametrize(
    ("index", "expected"), [("simple", "a/2/p a/3/q z/1/p"), ("global_simple", "a/3/q z/1/p")], ids=["local", "global"]
)
def test_other_partitions_conflict_only_under_a_global_index(hoodlet, table, file_of, frozen, index, expected):
    hoodlet.write(table, rows("z/1/p"), *TABLE_FLAGS, "--partition-by", "v", "--index", index)
    slow = frozen(BEFORE_COMMIT, "write", table, file_of(rows("a/2/p")))
    hoodlet.write(table, rows("a/3/q"))
    assert thaw(slow) == 0
    assert (RETRIED in slow.log) == (index == "global_simple")
    assert hoodlet.read(table) == rows(expected)


def test_a_column_that_another_writer_added_stays(hoodlet, table, file_of, frozen):
    hoodlet.write(table, rows("z/1/p"), *TABLE_FLAGS, "--partition-by", "v")
    slow = frozen(BEFORE_COMMIT, "write", table, file_of(rows("a/1/p")))
    hoodlet.write(table, [{"id": "b", "ts": 1, "v": "q", "w": 7}], "--evolve")
    assert thaw(slow) == 0
    assert [(row["id"], row["w"]) for row in hoodlet.read(table)] == [("a", None), ("b", 7), ("z", None)]


def test_a_write_that_sleeps_through_cleaning_and_archiving_loses_nothing(hoodlet, table, file_of, frozen):
    hoodlet.write(table, rows("z/1/p"), *TABLE_FLAGS, "--partition-by", "v")
    slow = frozen(BEFORE_COMMIT, "write", table, file_of(rows("a/1/p")))
    hoodlet.write(table, rows("a/2/p"))
    for number in range(5):
        hoodlet.write(
            table, rows(f"b/{number}/q"), "--retain-commits", 1, "--keep-min-commits", 2, "--keep-max-commits", 3
        )
    assert hoodlet.timeline(table, "--all")[1]["archived"]
    assert thaw(slow) == 0
    assert hoodlet.read(table) == rows("a/2/p b/4/q z/1/p")


def test_an_overtaken_ingest_applies_each_message_once(hoodlet, stream, kafka, topic, frozen):
    kafka.produce(topic, rows("a/1/x"))
    stream.catch_up("--op", "insert")
    kafka.produce(topic, rows("b/1/x"))
    slow = frozen(BEFORE_COMMIT, *stream.command, "--op", "insert", "--until-caught-up")
    hoodlet.write(stream.table, rows("c/1/x"))
    assert thaw(slow) == 0
    assert RETRIED in slow.log
    stream.catch_up("--op", "insert")
    assert stream.rows() == rows("a/1/x b/1/x c/1/x")


def test_a_write_repeats_the_offsets_of_its_commit_and_not_of_its_start(hoodlet, stream, kafka, topic, file_of, frozen):
    kafka.produce(topic, rows("a/1/p"))
    stream.catch_up("--op", "insert", "--partition-by", "v")
    slow = frozen(BEFORE_COMMIT, "write", stream.table, file_of(rows("c/1/q")))
    kafka.produce(topic, rows("b/1/p"))
    stream.catch_up("--op", "insert")
    assert thaw(slow) == 0
    stream.catch_up("--op", "insert")
    assert stream.rows() == rows("a/1/p b/1/p c/1/q")


def test_every_command_beside_a_live_ingest(hoodlet, stream, kafka, topic):
    table = stream.table
    kafka.produce(topic, rows("a/1/x"))
    running = stream.start("--type", "mor")
    running.wait_for_log("; lag 0")
    expected = {"a": "x"}

    def is_as_expected():
        return {row["id"]: row["v"] for row in stream.rows()} == expected

    commands = ("compact", "cluster", "clean", "archive", "savepoint")
    for number, command in enumerate(commands, 2):
        hoodlet.write(table, rows(f"a/{number}/w k{number}/1/w"))
        hoodlet.run(command, table)
        kafka.produce(topic, rows(f"k{number}/2/s a/1/stale"))
        expected |= {"a": "w", f"k{number}": "s"}
        running.wait_until(is_as_expected, "the messages")
    hoodlet.sql("DELETE FROM t WHERE id = 'k2'", t=table)
    kafka.produce(topic, rows("z/1/s"))
    running.wait_until(lambda: stream.rows()[-1]["id"] == "z", "the last message")

    holder = f"is being written by process {running.process.pid} on "
    commit = hoodlet.commits(table)[-1]
    assert holder in hoodlet.run("rollback", table, commit, status=1).stderr
    assert holder in hoodlet.run("write", table, "-", "--mode", "overwrite", status=1).stderr
    assert running.terminate() == 0
    assert stream.rows() == rows("a/6/w k3/2/s k4/2/s k5/2/s k6/2/s z/1/s")
    assert_sound(hoodlet, table)


@pytest.mark.parametrize("kind", ["mor", "mor-6"])
def test_a_live_ingest_rolls_back_a_write_that_died_beside_it(hoodlet, stream, kafka, topic, file_of, frozen, kind):
    kafka.produce(topic, rows("a/1/x"))
    running = stream.start(*KINDS[kind])
    running.wait_for_log("; lag 0")
    doomed = frozen((".log.", 1), "write", stream.table, file_of(rows("a/5/lost")))
    kafka.produce(topic, rows("a/2/y"))
    running.wait_for_log(f"by process {doomed.process.pid} on ")
    doomed.kill()
    running.wait_until(lambda: stream.rows() == rows("a/2/y"), "the message")
    assert running.terminate() == 0
    assert ("rollback", "completed") in actions(hoodlet, stream.table)
    assert_sound(hoodlet, stream.table)


@pytest.mark.parametrize("kind", ["mor", "mor-6"])
def test_a_running_compaction_is_left_to_its_process(hoodlet, table, frozen, kind):
    hoodlet.write(table, rows("a/1/x b/1/x"), *TABLE_FLAGS, *KINDS[kind])
    hoodlet.write(table, rows("a/2/y"))
    compaction = frozen(("turn.lock", 3), "compact", table)
    hoodlet.write(table, rows("b/2/y"))
    assert ("compaction", "inflight") in actions(hoodlet, table)
    assert thaw(compaction) == 0
    assert hoodlet.read(table) == rows("a/2/y b/2/y")
    assert_sound(hoodlet, table)


def test_a_change_waits_for_a_clustering_in_another_process(hoodlet, table, file_of, frozen):
    for key in "ab":
        hoodlet.write(table, rows(f"{key}/1/x"), *TABLE_FLAGS, "--op", "bulk_insert")
    clustering = frozen(("turn.lock", 3), "cluster", table)
    change = hoodlet.spawn("write", table, file_of(rows("a/2/y")), "--op", "upsert")
    change.wait_for_log(RETRIED)
    assert thaw(clustering) == 0
    assert change.wait() == 0
    assert hoodlet.read(table) == rows("a/2/y b/1/x")
    assert_sound(hoodlet, table)


def test_two_runs_cannot_share_a_folder_of_dead_letters(hoodlet, stream, kafka, topic, file_of, tmp_path):
    kafka.produce(topic, rows("a/1/x"))
    running = stream.start("--dead-letters", tmp_path / "dead")
    running.wait_for_log("; lag 0")
    write = ("write", stream.table, file_of(rows("b/1/x")), "--dead-letters")
    assert "a folder of its own" in hoodlet.run(*write, tmp_path / "dead", status=1).stderr
    hoodlet.run(*write, tmp_path / "other")
    assert running.terminate() == 0


def begin_as_java(hoodlet, table, *, has_heartbeat):
    """Lays out a pending write just after the newest commit, and returns its heartbeat."""
    time = hoodlet.commits(table)[-1] + "1"
    heartbeat = table / ".hoodie/.heartbeat" / time
    if has_heartbeat:
        heartbeat.touch()
    for state in ("commit.requested", "inflight"):
        (table / f".hoodie/timeline/{time}.{state}").touch()
    return heartbeat


def test_another_engines_write_is_rolled_back_only_once_its_heartbeat_has_expired(hoodlet, table, file_of):
    hoodlet.write(table, rows("a/1/x"), *TABLE_FLAGS, "--type", "cow")
    heartbeat = begin_as_java(hoodlet, table, has_heartbeat=True)
    hoodlet.write(table, rows("b/1/x"))
    assert ("commit", "inflight") in actions(hoodlet, table)

    (table / ".hoodie/lock").touch()
    refused = hoodlet.run("write", table, file_of(rows("c/1/x")), "-o", "hoodie.write.lock.wait_time_ms=0", status=1)
    assert f"{table}/.hoodie/lock" in refused.stderr
    (table / ".hoodie/lock").unlink()

    long_ago = heartbeat.stat().st_mtime - NO_BEAT_FOR_AN_HOUR
    os.utime(heartbeat, (long_ago, long_ago))
    hoodlet.write(table, rows("c/1/x"))
    assert_sound(hoodlet, table)
    assert list(heartbeat.parent.iterdir()) == []


@pytest.mark.parametrize("moment", [BEFORE_COMMIT, IN_COMMIT], ids=["before", "during"])
def test_an_engine_without_a_heartbeat_stops_the_commit(hoodlet, table, file_of, frozen, moment):
    hoodlet.write(table, rows("a/1/x"), *TABLE_FLAGS, "--type", "cow")
    slow = frozen(moment, "write", table, file_of(rows("b/1/x")))
    instant = begin_as_java(hoodlet, table, has_heartbeat=False).name
    assert thaw(slow) == 1
    assert f"another engine is writing {instant}" in slow.log
    assert (table / f".hoodie/timeline/{instant}.inflight").exists()
    assert hoodlet.read(table) == rows("a/1/x")


def race(hoodlet, table, kafka, topic, file_of, flags, rounds):
    """A stream and two writes at a time upsert the same keys, each with the greatest value of some."""
    hoodlet.write(table, rows("seed/1/x"), *TABLE_FLAGS, *flags, "--compact-every", "2")
    stream = Stream(hoodlet, table, kafka.brokers, "--topic", topic)
    running = stream.start()
    expected = rows("seed/1/x")
    for number in range(rounds):
        batches = [
            rows(" ".join(f"k{number}{key}/{9 if key == own else own}/{own}" for key in range(3))) for own in range(3)
        ]
        expected[-1:-1] = [batch[own] for own, batch in enumerate(batches)]
        writers = [hoodlet.spawn("write", table, file_of(batch)) for batch in batches[1:]]
        kafka.produce(topic, batches[0])
        assert [writer.wait() for writer in writers] == [0, 0], [writer.log for writer in writers]
    running.process.send_signal(signal.SIGTERM)
    assert running.wait() == 0, running.log
    stream.catch_up()
    assert hoodlet.read(table) == expected
    assert_sound(hoodlet, table)


@pytest.mark.parametrize("kind", KINDS)
def test_racing_writers_lose_nothing(hoodlet, table, kafka, topic, file_of, kind):
    race(hoodlet, table, kafka, topic, file_of, KINDS[kind], rounds=5)


@pytest.mark.soak
def test_racing_writers_lose_nothing_on_remote_storage(hoodlet, store, kafka, topic, file_of):
    race(hoodlet, store.new_table(), kafka, topic, file_of, KINDS["mor"], rounds=2)
