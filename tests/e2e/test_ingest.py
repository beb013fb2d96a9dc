"""`hoodlet ingest`: messages become rows, once each, or the run says why not."""

import json

import pytest

from harness.kafka import Keyed
from harness.process import LOOPBACK, free_ports
from harness.rows import sorted_rows
from harness.streaming import TABLE_FLAGS, Stream, numbered, rows

both_types = pytest.mark.parametrize("table_type", ["cow", "mor"])


@both_types
@pytest.mark.parametrize("batching", ["one batch", "one per batch", "one per run"])
def test_late_events_lose_and_ties_go_to_the_later_offset(kafka, topic, stream, table_type, batching):
    messages = rows("a/10/new a/9/old b/5/first b/5/second")
    for part in [[message] for message in messages] if batching == "one per run" else [messages]:
        kafka.produce(topic, part)
        stream.catch_up("--type", table_type, "--max-offsets-per-trigger", 1 if batching == "one per batch" else 9)
    assert stream.rows() == rows("a/10/new b/5/second")
    assert len(stream.commits()) == (1 if batching == "one batch" else 4)


@pytest.mark.parametrize("table_type", ["mor", pytest.param("cow", marks=pytest.mark.soak)])
def test_a_long_topic_with_an_inferred_schema_gives_each_keys_last_state(hoodlet, kafka, table, table_type):
    topic = kafka.create_topic(partitions=3)
    trips = ("generate", "trips", "-n", 60000, "--keys", 9000, "--deletes", "0.1")
    hoodlet.run(*trips, "--brokers", kafka.brokers, "--topic", topic, "-X", "batch.size=50000")
    stream = Stream(hoodlet, table, kafka.brokers, "--topic", topic, "--key", "uuid", "--order-by", "ts")
    stream.catch_up("--type", table_type, "--partition-by", "city", "--max-offsets-per-trigger", 25000)

    latest = {trip["uuid"]: trip for trip in map(json.loads, hoodlet.run(*trips).stdout.splitlines())}
    assert stream.rows() == sorted_rows(trip for trip in latest.values() if not trip["_hoodie_is_deleted"])
    assert [commit["hoodlet.messages.read"] for commit in stream.commits()] == ["25000", "25000", "10000"]
    assert stream.checkpoint() == {topic: kafka.end_offsets(topic)}


def test_each_commit_holds_streamers_checkpoint_and_counts_that_add_up(kafka, topic, stream):
    kafka.produce(topic, rows("a/5/x"))
    stream.catch_up("--type", "mor")
    kafka.produce(topic, [*rows("a/4/late b/1/x"), Keyed("b", None), *rows("c/1/x")])
    stream.catch_up()
    wanted = {
        "deltastreamer.checkpoint.key": f"{topic},0:5",
        "streamer.checkpoint.key.v2": f"{topic},0:5",
        "hoodlet.messages.read": "4",
        "hoodlet.messages.tombstones": "1",
        "hoodlet.rows.applied": "2",
        "hoodlet.rows.stale": "1",
    }
    assert {key: stream.commits()[-1].get(key) for key in wanted} == wanted
    assert stream.rows() == rows("a/5/x b/1/x c/1/x")


def test_tombstones_before_the_first_value_do_not_hinder_inference(hoodlet, kafka, table, topic):
    stream = Stream(hoodlet, table, kafka.brokers, "--topic", topic, "--key", "id")
    kafka.produce(topic, [Keyed("a", None)])
    stream.catch_up()
    kafka.produce(topic, [Keyed("b", None), *rows("c/1/x")])
    stream.catch_up("--max-offsets-per-trigger", 1)
    assert stream.rows() == rows("c/1/x")
    assert stream.checkpoint() == {topic: [3]}


def test_an_evolving_schema_loses_no_message_and_no_field(kafka, topic, stream):
    kafka.produce(topic, [*rows("a/1/x"), None, {"id": "b", "ts": 1, "note": "hi"}, *rows("c/1/z")])
    stream.catch_up("--evolve", "--op", "insert")
    assert stream.rows() == [
        {"id": "a", "ts": 1, "v": "x", "note": None},
        {"id": "b", "ts": 1, "v": None, "note": "hi"},
        {"id": "c", "ts": 1, "v": "z", "note": None},
    ]
    assert stream.checkpoints() == [{topic: [2]}, {topic: [4]}]


@pytest.mark.parametrize(
    ("message", "named"),
    [
        ('{"id":"b","ts":', ["JSON"]),
        (b'{"id":"\xff","ts":1}', ["UTF-8"]),
        ('{"v":' + "[" * 100000, []),
        ("", ["empty"]),
        ('{"id":null,"ts":1}', ["id"]),
        ('{"id":"","ts":1}', ["id"]),
        ('{"ts":1}', ["id"]),
        ('{"id":"some-key","ts":null}', ["ts", "some-key"]),
        ('{"id":"b","ts":"4x"}', ["ts", "4x", "long"]),
        ('{"id":"b","ts":""}', ["ts", "long"]),
        ('{"id":"b","ts":1.5}', ["ts", "1.5", "long"]),
        ('{"id":"b","ts":9223372036854775808}', ["ts", "9223372036854775808", "long"]),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_message_stops_the_run_before_it(kafka, topic, stream, message, named):
    kafka.produce(topic, [*rows("a/1/x"), message, *rows("c/1/z")])
    place = f"topic {topic}, partition 0, offset 1: "
    for flags in [("--max-offsets-per-trigger", 1), ()]:
        _, reason = stream.fail(*flags).split(place)
        assert [word for word in named if word not in reason] == []
        assert stream.checkpoints() == [{topic: [1]}]
    assert stream.rows() == rows("a/1/x")


def test_a_bad_message_deep_in_a_backlog_is_named_by_its_own_place(kafka, stream_of):
    topic = kafka.create_topic(partitions=2)
    kafka.produce(topic, numbered("a", 20000))
    kafka.produce(topic, [None, *numbered("b", 20000), None, {"ts": 1}, *numbered("c", 10)], partition=1)
    assert f"topic {topic}, partition 1, offset 20002: " in stream_of("--topic", topic).fail()


def test_numbers_are_stored_digit_for_digit(kafka, topic, stream):
    messages = [
        '{"id":9007199254740992,"ts":"10","v":"007","n":"42"}',
        '{"id":9007199254740992,"ts":"9","v":"older"}',
        '{"id":9007199254740993,"ts":-9223372036854775808,"n":42.0}',
    ]
    flags = ("--schema", "id long, ts long, v string, n int")
    kafka.produce(topic, messages)
    stream.catch_up(*flags)
    assert stream.rows() == [
        {"id": 9007199254740992, "ts": 10, "v": "007", "n": 42},
        {"id": 9007199254740993, "ts": -9223372036854775808, "v": None, "n": 42},
    ]
    kafka.produce(topic, ['{"id":1,"ts":1,"n":2147483648}'])
    error = stream.fail(*flags)
    assert "offset 3" in error
    assert "2147483648" in error


@pytest.mark.parametrize(
    ("flags", "status", "complaint"),
    [
        (["--topic", "absent"], 1, "topic absent does not exist"),
        (["--topic", "a.*"], 2, "--topic-pattern"),
        (["--key", "uuid"], 2, "id, ts, v"),
        (["--order-by", "time"], 2, "id, ts, v"),
        (["--triger", "1s"], 2, "--trigger"),
        (["--starting-offsets", "oldest"], 2, "earliest, latest or JSON"),
        (["--starting-offsets", '{"t":[1]}'], 2, "is not JSON of the form"),
        (["--topic-pattern", "t.*"], 2, "only one of"),
        (["-X", "security.protocl=ssl"], 2, "did you mean security.protocol?"),
        (["-X", "fetch.min.bytes=lots"], 2, "fetch.min.bytes"),
    ],
    ids=str,
)
def test_a_wrong_setting_gets_one_line_and_leaves_nothing(kafka, topic, stream, table, flags, status, complaint):
    kafka.produce(topic, rows("a/1/x"))
    assert complaint in stream.fail(*flags, status=status)
    assert not table.exists()


@pytest.mark.parametrize(
    "setting",
    [
        'kafka.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required password="sesame',
        'kafka.sasl.jaas.config=com.example.Module required username="alice" password="sesame";',
        "kafka.sasl.jaas.config=sesame",
        "kafka.sasl.pasword=sesame",
        "kafka.sasl.password:sesame",
    ],
)
def test_a_wrong_setting_does_not_show_its_password(stream, setting):
    assert "sesame" not in stream.catch_up("--verbose", "-o", setting, status=2).stderr


def test_a_misspelt_topic_is_told_the_right_name(kafka, stream_of):
    kafka.create_topic("payments")
    assert "did you mean payments?" in stream_of("--topic", "paymnets").fail()


def test_an_unreachable_broker_gets_one_line_and_may_be_tried_again(hoodlet, table):
    brokers = f"{LOOPBACK}:{free_ports(1)[0]}"
    result = Stream(hoodlet, table, brokers, "--topic", "t", *TABLE_FLAGS).catch_up(status=75)
    [line] = result.stderr.splitlines()
    assert f"cannot reach Kafka at {brokers}" in line
    assert "Connection refused" in line
    assert not table.exists()


def test_a_second_writer_is_refused_until_the_first_is_dead(kafka, topic, stream, table):
    kafka.produce(topic, rows("a/1/x"))
    first = stream.start("--op", "insert")
    stream.wait_for_checkpoint(first, {topic: [1]})
    error = stream.fail()
    assert str(table) in error
    assert str(first.process.pid) in error

    first.kill()
    kafka.produce(topic, rows("b/1/x"))
    stream.catch_up("--op", "insert")
    assert stream.rows() == rows("a/1/x b/1/x")
