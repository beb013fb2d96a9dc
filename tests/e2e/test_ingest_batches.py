"""When `hoodlet ingest` commits, and what each commit holds."""

import signal
import time
from pathlib import Path

import pytest
from confluent_kafka import Producer

from harness.streaming import numbered, rows


def all_files(table):
    return sorted(path for path in table.rglob("*") if path.is_file())


@pytest.mark.parametrize("table_type", ["cow", pytest.param("mor", marks=pytest.mark.soak)])
def test_a_trickle_fills_one_file_group(kafka, topic, stream, table, table_type):
    kafka.produce(topic, numbered("k", 1000))
    result = stream.catch_up("--type", table_type, "--max-offsets-per-trigger", 5)
    assert "1,000 messages in 200 commits" in result.stderr
    assert stream.rows() == numbered("k", 1000)
    assert len({path.name.lstrip(".").split("_")[0] for path in table.iterdir() if "-" in path.name}) == 1


def bulky(count):
    """A thousand take several rounds to read, so that the next batch begins while a commit is being synced."""
    return [row | {"v": "x" * 10_000} for row in numbered("k", count)]


def test_a_bad_message_does_not_cost_the_batch_that_was_being_synced(kafka, topic, stream):
    kafka.produce(topic, [*bulky(2000), b"{broken"])
    assert "offset 2000" in stream.fail("--max-offsets-per-trigger", 1000, "--threads", 1)
    assert stream.rows() == bulky(2000)


def test_a_backlog_is_compacted_after_exactly_the_commits_asked_for(hoodlet, kafka, topic, stream, table):
    kafka.produce(topic, bulky(1000) * 4)
    stream.catch_up("--type", "mor", "--max-offsets-per-trigger", 1000, "--compact-every", 3, "--threads", 1)
    assert [entry["action"] for entry in hoodlet.timeline(table)] == [*["deltacommit"] * 3, "commit", "deltacommit"]


def test_an_idle_topic_adds_no_commits_and_no_files(kafka, topic, stream, table):
    kafka.produce(topic, rows("a/1/x"))
    stream.catch_up()
    before = all_files(table)
    running = stream.start("--trigger", "20ms")
    time.sleep(50 * 0.02)
    assert running.terminate() == 0
    assert all_files(table) == before


def test_an_empty_topic_makes_no_table(stream, table):
    assert "0 messages in 0 commits" in stream.catch_up().stderr
    assert not table.exists()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_commits_what_was_read_and_exits_cleanly(hoodlet, kafka, topic, stream, table, stop):
    kafka.produce(topic, rows("a/1/x"))
    running = stream.start("--trigger", "1h", "--op", "insert")
    stream.wait_for_checkpoint(running, {topic: [1]})
    kafka.produce(topic, numbered("b", 5000))
    time.sleep(0.5)
    assert len(stream.commits()) == 1
    running.process.send_signal(stop)
    assert running.wait() == 0

    assert {entry["state"] for entry in hoodlet.timeline(table)} == {"completed"}
    assert len(stream.rows()) == stream.checkpoint()[topic][0] > 1
    stream.catch_up("--op", "insert")
    assert stream.rows() == rows("a/1/x") + numbered("b", 5000)


def test_the_limit_is_a_total_shared_evenly_between_partitions(kafka, stream_of):
    topic = kafka.create_topic(partitions=3)
    for partition, count in enumerate([50, 7, 30]):
        kafka.produce(topic, numbered(f"p{partition}-", count), partition)
    stream = stream_of("--topic", topic)
    stream.catch_up("--max-offsets-per-trigger", 15)
    offsets = [checkpoint[topic] for checkpoint in stream.checkpoints()]
    assert [sum(each) for each in offsets] == [15, 30, 45, 60, 75, 87]
    assert offsets[0] == [5, 5, 5]
    assert sorted(offsets[1]) == [7, 11, 12]
    assert len(stream.rows()) == 87


def test_a_backlog_gets_one_limited_batch_a_trigger(kafka, topic, stream):
    kafka.produce(topic, numbered("k", 10))
    running = stream.start("--trigger", "1h", "--max-offsets-per-trigger", 4)
    stream.wait_for_checkpoint(running, {topic: [4]})
    time.sleep(0.5)
    assert running.terminate() == 0
    assert stream.checkpoints() == [{topic: [4]}]

    running = stream.start("--trigger", "0ms", "--max-offsets-per-trigger", 4)
    stream.wait_for_checkpoint(running, {topic: [10]})
    assert [checkpoint[topic] for checkpoint in stream.checkpoints()] == [[4], [8], [10]]


def test_a_quiet_partition_does_not_wait_behind_a_busy_one(kafka, stream_of):
    topic = kafka.create_topic(partitions=2)
    stream = stream_of("--topic", topic, "--type", "mor")
    running = stream.start("--trigger", "1s", "--max-offsets-per-trigger", 1000)
    kafka.produce(topic, rows("first/1/x"))
    stream.wait_for_checkpoint(running, {topic: [1, 0]})

    kafka.produce(topic, numbered("busy", 200000))
    running.wait_until(lambda: stream.checkpoint()[topic][0] > 1, "the backlog's first commit")
    kafka.produce(topic, rows("quiet/1/x"), partition=1)
    before = len(stream.commits())
    running.wait_until(lambda: len(stream.commits()) >= before + 2, "two more commits")
    assert running.terminate() == 0
    assert stream.checkpoints()[before + 1][topic][1] == 1
    assert max(int(commit["hoodlet.messages.read"]) for commit in stream.commits()) == 1000


def test_a_compressed_backlog_in_many_partitions_starves_none_and_stays_within_memory(hoodlet, kafka, stream_of, table):
    topic = kafka.create_topic(partitions=64)
    producer = Producer(kafka.client_settings() | {"compression.type": "zstd", "linger.ms": 1000})
    for partition in range(64):
        for number in range(4000):
            producer.produce(topic, f'{{"id":"{partition}-{number}","ts":1,"v":"{"x" * 1000}"}}', None, partition)
        assert producer.flush() == 0

    stream = stream_of("--topic", topic, "--type", "mor", "--op", "insert", "--memory", "192MiB")
    running = stream.start("--max-offsets-per-trigger", 32000)
    stream.wait_for_checkpoint(running, {topic: [4000] * 64})
    status = Path(f"/proc/{running.process.pid}/status").read_text().splitlines()
    [peak_kib] = [int(line.split()[1]) for line in status if line.startswith("VmHWM")]
    assert peak_kib < 192 * 1024
    # Read one after another, only 48 would have begun by the sixth commit of eight.
    assert min(stream.checkpoints()[5][topic]) > 0
    assert hoodlet.sql("select count(distinct id) n, count(*) m from t", t=table) == [{"n": 256000, "m": 256000}]
