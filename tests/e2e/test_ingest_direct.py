"""Fetching without librdkafka, which is the oracle."""

import json

import pytest
from confluent_kafka import Producer

from harness.streaming import Stream, numbered

DIRECT = "fetching directly"
HANDED_OVER = "fetching through librdkafka"
EVERYTHING = (
    "select _kafka_partition || '/' || _kafka_offset as id, _kafka_key as k, value, "
    "epoch_ms(_kafka_timestamp) as ms from source"
)


def produce_mixed(kafka, topic, partitions):
    """Batches of many sizes and every codec. Returns the rows that they should give."""
    expected = []
    offsets = [0] * partitions
    for turn, codec in enumerate(["none", "gzip", "none", "snappy", "lz4", "zstd", "none"]):
        producer = Producer(kafka.client_settings() | {"compression.type": codec, "batch.num.messages": 1 + turn**3})
        for i in range(300):
            partition, key, ms = i % partitions, [None, "", f"ключ{i}"][i % 7 % 3], 1_700_000_000_000 + (-i) ** 3
            value = f"{turn}.{i} " * (20_000 if i == 100 else i % 40)
            producer.produce(topic, value, key, partition, timestamp=ms, headers={"h": b"x" * i} if i % 2 else {})
            expected.append({"id": f"{partition}/{offsets[partition]}", "k": key, "value": value, "ms": ms})
            offsets[partition] += 1
        assert producer.flush() == 0
    return sorted(expected, key=lambda row: row["id"])


# A broker that compresses again frames Snappy and LZ4 as Java's producers do.
@pytest.mark.parametrize(
    "config",
    [{}, {"compression.type": "snappy"}, {"compression.type": "lz4", "message.timestamp.type": "LogAppendTime"}],
)
def test_both_ways_give_the_same_messages(hoodlet, kafka, tmp_path, config):
    topic = kafka.create_topic(partitions=3, config=config)
    expected = produce_mixed(kafka, topic, 3)
    found = {}
    for is_direct in ("true", "false"):
        flags = ["--topic", topic, "--format", "text", "--sql", EVERYTHING, "--key", "id", "--op", "insert"]
        stream = Stream(hoodlet, tmp_path / is_direct, kafka.brokers, *flags)
        log = stream.catch_up(f"--direct-fetch={is_direct}", "--verbose", "--max-offsets-per-trigger", 700).stderr
        assert (DIRECT in log, HANDED_OVER in log) == (is_direct == "true", False)
        found[is_direct] = sorted(stream.rows(), key=lambda row: row["id"])
    assert found["true"] == found["false"]
    if "message.timestamp.type" in config:
        expected = [row | {"ms": appended["ms"]} for row, appended in zip(expected, found["false"], strict=True)]
    assert found["true"] == expected


@pytest.mark.parametrize(("count", "connections"), [(30, 1), (24_000, 2)])
def test_a_lone_broker_with_a_backlog_gets_two_connections(hoodlet, kafka, table, count, connections):
    topic = kafka.create_topic(partitions=3)
    hoodlet.run("generate", "trips", "-n", count, "--brokers", kafka.brokers, "--topic", topic)
    stream = Stream(hoodlet, table, kafka.brokers, "--topic", topic, "--key", "uuid", "--op", "insert")
    log = stream.catch_up("--verbose", "--max-offsets-per-trigger", 7000).stderr
    assert f"{DIRECT}; connections: {connections}" in log
    assert HANDED_OVER not in log
    counts = hoodlet.sql("select count(*) as rows, count(distinct uuid) as keys from t", t=table)
    assert counts == [{"rows": count, "keys": count}]


def test_librdkafka_goes_on_from_an_aborted_transaction(kafka, topic, stream):
    producer = Producer(kafka.client_settings() | {"transactional.id": topic})
    producer.init_transactions()

    def send(prefix, end):
        producer.begin_transaction()
        for row in numbered(prefix, 10):
            producer.produce(topic, json.dumps(row))
        producer.flush()
        end()

    send("a", producer.commit_transaction)
    running = stream.start("--op", "insert", "--verbose")
    stream.wait_for_checkpoint(running, {topic: [11]})
    assert (DIRECT in running.log, HANDED_OVER in running.log) == (True, False)
    send("b", producer.abort_transaction)
    send("c", producer.commit_transaction)
    stream.wait_for_checkpoint(running, {topic: [33]})
    assert "a transaction was aborted" in running.log
    assert stream.rows() == numbered("a", 10) + numbered("c", 10)


def test_a_setting_that_only_librdkafka_heeds_leaves_fetching_to_it(kafka, topic, stream):
    kafka.produce(topic, numbered("a", 3))
    assert DIRECT not in stream.catch_up("--verbose", "-X", "client.rack=north").stderr
    assert stream.rows() == numbered("a", 3)
