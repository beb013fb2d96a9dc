"""Which offsets `hoodlet ingest` reads, as Kafka changes under it."""

import json
import re

import pytest
from confluent_kafka import ConsumerGroupTopicPartitions, Producer, TopicPartition

from harness.monitor import Monitor
from harness.process import wait_until
from harness.streaming import Stream, numbered, rows


def drop_before(kafka, topic, offset, partition=0):
    [reply] = kafka.admin.delete_records([TopicPartition(topic, partition, offset)]).values()
    assert reply.result().low_watermark == offset


def recreate(kafka, topic):
    kafka.delete_topic(topic)
    wait_until(lambda: topic not in kafka.admin.list_topics(timeout=30).topics, "the topic to go")
    kafka.create_topic(topic)


def group_offsets(kafka, group):
    listed = kafka.admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)])[group].result()
    return {(each.topic, each.partition): each.offset for each in listed.topic_partitions}


def test_only_committed_transactions_count_and_an_open_one_holds_nothing_up(kafka, topic, stream):
    producer = Producer(kafka.client_settings() | {"transactional.id": topic})
    producer.init_transactions()

    def send(text):
        producer.begin_transaction()
        for row in rows(text):
            producer.produce(topic, json.dumps(row))
        producer.flush()

    for text, end in [("a/1/x b/1/x", "commit"), ("c/1/x d/1/x", "abort"), ("e/1/x", "commit")]:
        send(text)
        getattr(producer, f"{end}_transaction")()
    send("f/1/x")
    assert "lag 0" in stream.catch_up("--op", "insert").stderr
    assert stream.rows() == rows("a/1/x b/1/x e/1/x")
    assert stream.checkpoint() == {topic: [8]}
    assert stream.hoodlet.jsonl("describe", stream.table, "--brokers", kafka.brokers)[0]["lag"] == 0
    monitor = Monitor(stream.start("--op", "insert", "--metrics", 0))
    monitor.running.wait_until(lambda: len(monitor.status()["events"]["history"]) > 1, "a second look at the topic")
    monitor.wait_for({f"lag_messages{{topic={topic},partition=0}}": 0, "lost_offsets_total": 0})

    producer.commit_transaction()
    wait_until(lambda: kafka.end_offsets(topic) == [10], "the commit marker")
    stream.wait_for_checkpoint(monitor.running, {topic: [10]})
    assert stream.rows() == rows("a/1/x b/1/x e/1/x f/1/x")


def test_latest_is_saved_at_once_and_a_new_partition_is_read_from_its_beginning(hoodlet, kafka, table, topic):
    stream = Stream(hoodlet, table, kafka.brokers, "--topic", topic, "--key", "id", "--starting-offsets", "latest")
    kafka.produce(topic, numbered("old", 3))
    assert stream.start().terminate() == 0
    assert stream.checkpoints() == [{topic: [3]}]

    kafka.produce(topic, rows("a/1/x"))
    running = stream.start()
    kafka.add_partitions(topic, 2)
    kafka.produce(topic, rows("b/1/x c/1/x"), partition=1)
    stream.wait_for_checkpoint(running, {topic: [4, 2]})
    assert running.terminate() == 0

    kafka.add_partitions(topic, 3)
    kafka.produce(topic, rows("d/1/x"), partition=2)
    stream.catch_up()
    assert stream.rows() == rows("a/1/x b/1/x c/1/x d/1/x")


@pytest.mark.parametrize("count", [2, 9])
def test_a_recreated_topic_stops_the_run_until_the_offsets_are_reset(kafka, topic, stream, count):
    kafka.produce(topic, numbered("a", 5))
    stream.catch_up()
    recreate(kafka, topic)
    kafka.produce(topic, numbered("b", count))
    error = stream.fail()
    assert stream.checkpoints() == [{topic: [5]}]

    stream.catch_up("--reset-offsets")
    assert stream.rows() == numbered("a", 5) + numbered("b", count)
    ids = {json.loads(commit["hoodlet.kafka.offsets"])[topic]["id"] for commit in stream.commits()}
    assert len(ids) == 2
    assert all(name in error for name in [topic, *ids])


def test_a_topic_deleted_during_a_run_stops_it(kafka, topic, stream):
    running = stream.start()
    kafka.delete_topic(topic)
    assert running.wait() == 1
    assert f"topic {topic} was deleted" in running.log


def test_retention_past_the_checkpoint_stops_the_run_or_is_recorded(kafka, stream_of):
    topic = kafka.create_topic(partitions=2)
    stream = stream_of("--topic", topic, "--op", "insert")
    kafka.produce(topic, numbered("a", 10))
    kafka.produce(topic, numbered("b", 7), partition=1)
    stream.catch_up()
    kafka.produce(topic, numbered("a", 35, start=10))
    kafka.produce(topic, numbered("b", 2, start=7), partition=1)
    drop_before(kafka, topic, 40)
    assert f"topic {topic}, partition 0: offset 10 is wanted, but the earliest is 40" in stream.fail()
    assert stream.checkpoints() == [{topic: [10, 7]}]

    monitor = Monitor(stream.start("-o", "failOnDataLoss=false", "--metrics", 0))
    monitor.wait_for({"lost_offsets_total": 30, "messages_total{outcome=applied}": 7})
    assert monitor.running.terminate() == 0
    assert "the 30 offsets 10-39 are lost" in monitor.running.log
    assert stream.rows() == numbered("a", 10) + numbered("a", 5, start=40) + numbered("b", 9)
    assert [commit["hoodlet.kafka.lost"] for commit in stream.commits() if "hoodlet.kafka.lost" in commit] == [
        f"{topic},0:10-39"
    ]


def test_retention_that_overtakes_a_running_stream_stops_it_after_what_it_had_fetched(kafka, topic, stream):
    kafka.produce(topic, [row | {"v": "x" * 100000} for row in numbered("k", 200)])
    running = stream.start("--trigger", "200ms", "--max-offsets-per-trigger", 5)
    running.wait_until(stream.checkpoint, "a commit")
    drop_before(kafka, topic, 199)
    assert running.wait() == 1
    wanted = re.search(r"offset (\d+) is wanted, but the earliest is 199", running.log)
    assert wanted
    assert len(stream.rows()) == stream.checkpoint()[topic][0] <= int(wanted[1])


def test_json_offsets_bound_a_run_and_stored_offsets_then_win(kafka, stream_of):
    topic = kafka.create_topic(partitions=3)
    for partition, prefix in enumerate("abc"):
        kafka.produce(topic, numbered(prefix, 5), partition)
    start = json.dumps({topic: {"0": 2, "1": -2, "2": -1}})
    stream = stream_of("--topic", topic, "--op", "insert", "--starting-offsets", start)
    stream.hoodlet.run(*stream.command, "--ending-offsets", json.dumps({topic: {"0": 4, "1": -1, "2": -1}}))
    assert stream.rows() == numbered("a", 2, start=2) + numbered("b", 5)
    stream.catch_up()
    assert stream.rows() == numbered("a", 3, start=2) + numbered("b", 5)


@pytest.mark.parametrize(
    ("flag", "offsets", "status", "complaint"),
    [
        ("--starting-offsets", {"0": 0}, 2, "lacks topic {}, partition 1"),
        ("--starting-offsets", {"0": 0, "1": 0, "2": 0}, 2, "topic {}, partition 2, which is not"),
        ("--starting-offsets", {"0": 5, "1": 0}, 1, "offset 5 is wanted, but the log ends at 2"),
        ("--ending-offsets", {"0": 5, "1": 0}, 2, "has 5 for topic {}, partition 0, which ends at 2"),
    ],
)
def test_offsets_that_the_topic_lacks_are_refused(kafka, stream_of, table, flag, offsets, status, complaint):
    topic = kafka.create_topic(partitions=2)
    kafka.produce(topic, numbered("a", 2))
    stream = stream_of("--topic", topic, flag, json.dumps({topic: offsets}))
    assert complaint.format(topic) in stream.hoodlet.run(*stream.command, status=status).stderr
    assert not table.exists()


def test_a_timestamp_starts_each_partition_at_its_first_message_from_then(kafka, stream_of):
    topic = kafka.create_topic(partitions=2)
    producer = Producer(kafka.client_settings())
    for row, partition in zip(rows("a/1000/x b/2000/x c/3000/x d/1000/x"), [0, 0, 0, 1], strict=True):
        producer.produce(topic, json.dumps(row), partition=partition, timestamp=row["ts"])
    assert producer.flush() == 0
    stream = stream_of("--topic", topic)
    stream.catch_up("--starting-timestamp", 2000)
    assert stream.rows() == rows("b/2000/x c/3000/x")
    assert stream.checkpoint() == {topic: [3, 1]}


def test_a_topic_that_is_left_out_for_a_run_keeps_its_offsets(kafka, stream_of):
    one, two = kafka.create_topic(), kafka.create_topic()
    stream = stream_of("--op", "insert")
    for start, topics in enumerate([f"{one},{two}", two, f"{one}, {two}"]):
        kafka.produce(one, numbered("a", 1, start))
        kafka.produce(two, numbered("b", 1, start))
        stream.catch_up("--topic", topics)
    assert stream.checkpoints() == [{one: [1], two: [1]}, {one: [1], two: [2]}, {one: [3], two: [3]}]
    assert stream.rows() == numbered("a", 3) + numbered("b", 3)


def test_a_pattern_takes_up_new_topics_from_their_beginning(kafka, stream_of):
    for name in ["shop.1", "shop.1.retry", "shop-2"]:
        kafka.produce(kafka.create_topic(name), rows(f"{name}/1/old"))
    stream = stream_of("-o", r"subscribePattern=shop\.\d+", "--starting-offsets", "latest")
    running = stream.start()
    kafka.produce(kafka.create_topic("shop.22"), rows("b/1/x"))
    kafka.produce("shop.1", rows("a/1/x"))
    stream.wait_for_checkpoint(running, {"shop.1": [2], "shop.22": [1]})
    assert stream.rows() == rows("a/1/x b/1/x")


def test_assign_reads_only_the_named_partitions(kafka, stream_of):
    topic = kafka.create_topic(partitions=3)
    for partition, prefix in enumerate("abc"):
        kafka.produce(topic, numbered(prefix, 1), partition)
    assert "whose last is 2" in stream_of("--assign", json.dumps({topic: [3]})).fail(status=2)
    stream = stream_of("--assign", json.dumps({topic: [0, 2]}))
    stream.catch_up()
    assert stream.rows() == numbered("a", 1) + numbered("c", 1)
    assert stream.commits()[-1]["deltastreamer.checkpoint.key"] == f"{topic},0:1,2:1"


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_a_run_resumes_inside_a_compressed_batch(kafka, topic, stream, codec):
    producer = Producer(kafka.client_settings() | {"compression.type": codec, "linger.ms": 1000})
    for row in numbered("k", 100):
        producer.produce(topic, json.dumps(row))
    assert producer.flush() == 0
    stream.catch_up("--op", "insert", "--ending-offsets", json.dumps({topic: {"0": 40}}))
    assert stream.rows() == numbered("k", 40)
    stream.catch_up("--op", "insert")
    assert stream.rows() == numbered("k", 100)


@pytest.mark.parametrize("start", ["earliest", "latest"])
def test_a_group_shows_the_offsets_and_is_never_read_back(hoodlet, kafka, topic, stream_of, table, start):
    stream = stream_of("--topic", topic, "--op", "insert", "-o", f"kafka.group.id={topic}")
    kafka.produce(topic, numbered("a", 6))
    running = stream.start()
    running.wait_until(lambda: group_offsets(kafka, topic) == {(topic, 0): 6}, "the group's offsets")
    assert running.terminate() == 0

    kafka.admin.delete_consumer_groups([topic])[topic].result()
    hoodlet.write(table, rows("z/1/x"))
    (table / "checkpoint/offsets").mkdir(parents=True)
    (table / "checkpoint/offsets/0").write_text(f'v1\n{{}}\n{{"{topic}":{{"0":3}}}}')
    kafka.produce(topic, numbered("b", 2))
    stream.catch_up("--starting-offsets", start, "-o", f"checkpointLocation={table / 'checkpoint'}")
    assert stream.rows() == numbered("a", 6) + numbered("b", 2) + rows("z/1/x")
    assert group_offsets(kafka, topic) == {(topic, 0): 8}
