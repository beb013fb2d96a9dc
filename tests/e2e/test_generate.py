"""`hoodlet generate` and `hoodlet demo`."""

import json
import re
import shlex
from collections import Counter

import pytest
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition


def generate(hoodlet, *arguments):
    return hoodlet.run("generate", *arguments).stdout.splitlines()


@pytest.mark.parametrize("kind", ["trips", "orders", "dns"])
def test_the_seed_decides_the_messages(hoodlet, kind):
    first = generate(hoodlet, kind, "-n", 500, "--seed", 7)
    assert len(first) == 500
    assert generate(hoodlet, kind, "-n", 500, "--seed", 7, "--rate", 100000) == first
    assert not set(generate(hoodlet, kind, "-n", 500, "--seed", 8)) & set(first)


def test_trips_have_distinct_keys_and_rising_times(hoodlet):
    trips = [json.loads(line) for line in generate(hoodlet, "trips", "-n", 5000)]
    fields = "uuid ts rider driver begin_lat begin_lon end_lat end_lon fare city status"
    assert {" ".join(trip) for trip in trips} == {fields}
    assert len({trip["uuid"] for trip in trips}) == 5000
    assert [trip["ts"] for trip in trips] == sorted({trip["ts"] for trip in trips})


def test_a_key_keeps_its_city_through_updates_and_deletes(hoodlet):
    trips = [json.loads(line) for line in generate(hoodlet, "trips", "-n", 5000, "--keys", 200, "--deletes", "0.1")]
    assert len({trip["uuid"] for trip in trips}) == len({(trip["uuid"], trip["city"]) for trip in trips}) == 200
    assert len({trip["city"] for trip in trips}) == 4
    assert 400 < sum(trip["_hoodie_is_deleted"] for trip in trips) < 600


def test_an_order_adds_up(hoodlet):
    for order in map(json.loads, generate(hoodlet, "orders", "-n", 200)):
        assert order["total"] == pytest.approx(sum(item["price"] * item["quantity"] for item in order["items"]))


def test_lookups_have_nine_fields(hoodlet):
    lookups = [line.split("|") for line in generate(hoodlet, "dns", "-n", 1000, "--keys", 300)]
    assert {(len(fields), len(fields[2])) for fields in lookups} == {(9, 14)}
    assert len({fields[0] for fields in lookups}) == 300


def test_kafka_gets_the_same_messages_under_their_record_keys(hoodlet, kafka):
    topic = kafka.create_topic(partitions=3)
    arguments = ("trips", "-n", 1000, "--keys", 50)
    assert generate(hoodlet, *arguments, "--brokers", kafka.brokers, "--topic", topic) == []
    assert sum(kafka.end_offsets(topic)) == 1000

    consumer = Consumer(kafka.client_settings() | {"group.id": topic})
    consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in range(3)])
    messages = consumer.consume(1000, timeout=60)
    consumer.close()
    assert Counter(message.value().decode() for message in messages) == Counter(generate(hoodlet, *arguments))
    assert all(message.key().decode() == json.loads(message.value())["uuid"] for message in messages)


def test_a_message_that_kafka_refuses_fails_the_run(hoodlet, kafka):
    topic = kafka.create_topic(config={"max.message.bytes": "100"})
    result = hoodlet.run("generate", "trips", "--brokers", kafka.brokers, "--topic", topic, status=1)
    assert f"cannot send to topic {topic}: Broker: Message size too large" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["taxis"], "trips, orders and dns"),
        (["dns", "--deletes", "0.5"], "--deletes does not go with dns"),
        (["trips", "--topic", "t"], "--brokers"),
        (["trips", "--brokers", "127.0.0.1:1"], "--topic"),
    ],
)
def test_wrong_usage_is_refused(hoodlet, arguments, complaint):
    assert complaint in hoodlet.run("generate", *arguments, status=2).stderr


def test_the_demo_leaves_a_true_table_and_commands_that_work(hoodlet, tmp_path):
    folder = tmp_path / "my demo"
    (folder / "trips").mkdir(parents=True)
    (folder / "trips/notes.txt").write_text("mine")
    result = hoodlet.run("demo", folder)
    assert result.stderr == ""
    assert [path.name for path in (folder / "trips").iterdir()] == ["notes.txt"]

    events = generate(hoodlet, "trips", "-n", 300000, "--keys", 100000, "--deletes", "0.02")
    latest = {trip["uuid"]: trip for trip in map(json.loads, events)}
    wanted = Counter(trip["city"] for trip in latest.values() if not trip["_hoodie_is_deleted"])
    for city, count in wanted.items():
        assert re.search(rf"{city}\W+{count}\b", result.stdout)

    suggested = result.stdout.split("Try next:")[1].strip().split("\n\n")[0]
    commands = [shlex.split(line) for line in suggested.splitlines()]
    assert str(folder / "trips-2") in commands[1]
    for command in commands:
        assert hoodlet.run(*command[1:]).stdout
