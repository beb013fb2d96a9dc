"""Delimited text, raw text, bare Avro, the forms of a schema, and tombstones, from a real broker."""

import json

import pytest

from harness.kafka import Keyed
from harness.registry import bare
from harness.streaming import Stream, dead_letters, rows

both_types = pytest.mark.parametrize("table_type", ["cow", "mor"])

AVRO = {
    "type": "record",
    "name": "event",
    "fields": [{"name": "id", "type": "string"}, {"name": "ts", "type": "long"}, {"name": "v", "type": "string"}],
}
SPARK = {"type": "struct", "fields": [field | {"nullable": True, "metadata": {}} for field in AVRO["fields"]]}


def test_delimited_text_from_two_topics_is_filtered_and_a_short_line_is_a_dead_letter(kafka, stream_of, tmp_path):
    one, two = kafka.create_topic(), kafka.create_topic()
    kafka.produce(one, ["a|20240301120000|x", "b|20240301120000|"])
    kafka.produce(two, ["c|123|y", "d|20240301120000"])
    stream = stream_of(
        *("--topic", f"{one},{two}", "--format", "delimited", "--delimiter", "|"),
        *("--schema", "id string, ts string, v string", "--sql", "SELECT * FROM source WHERE length(ts) = 14"),
    )
    stream.catch_up("--dead-letters", tmp_path / "dead")
    assert [(row["id"], row["v"]) for row in stream.rows()] == [("a", "x"), ("b", "")]
    assert [(letter["topic"], letter["offset"], letter["reason"]) for letter in dead_letters(tmp_path / "dead")] == [
        (two, 1, "3 fields expected, 2 found")
    ]
    assert sum(int(commit["hoodlet.messages.filtered"]) for commit in stream.commits()) == 1
    assert stream.checkpoint() == {one: [2], two: [2]}


@pytest.mark.parametrize(
    ("format_name", "expected"), [("text", {"value": "a,007"}), ("delimited", {"_c0": "a", "_c1": "007"})]
)
def test_text_needs_no_schema(hoodlet, kafka, topic, table, format_name, expected):
    kafka.produce(topic, ["a,007"])
    stream = Stream(hoodlet, table, kafka.brokers, "--topic", topic, "--format", format_name)
    stream.catch_up()
    assert stream.rows() == [expected]


@pytest.mark.parametrize("schema", [AVRO, SPARK], ids=["avro", "spark"])
def test_json_takes_a_schema_from_a_file(kafka, topic, stream, tmp_path, schema):
    (tmp_path / "schema").write_text(json.dumps(schema))
    kafka.produce(topic, [{"v": 7, "ts": "1", "id": "a"}])
    stream.catch_up("--schema", tmp_path / "schema")
    assert stream.rows() == rows("a/1/7")


def test_bare_avro_needs_the_schema_that_it_was_written_with(kafka, topic, stream, tmp_path):
    (tmp_path / "event.avsc").write_text(json.dumps(AVRO))
    kafka.produce(topic, [bare(AVRO, row) for row in rows("a/1/x b/1/y a/2/z")])
    assert "--schema FILE.avsc" in stream.fail("--format", "avro", status=2)
    stream.catch_up("--format", "avro", "--schema", tmp_path / "event.avsc")
    assert stream.rows() == rows("a/2/z b/1/y")


@pytest.mark.parametrize(("kind", "key", "other"), [("trips", "uuid", "delimited"), ("orders", "order_id", "avro")])
def test_generated_messages_give_the_same_rows_in_every_format(hoodlet, kafka, tmp_path, kind, key, other):
    tables = []
    for name in ("json", other):
        topic = kafka.create_topic()
        generate = ("generate", kind, "-n", 3000, "--keys", 1000, "--deletes", "0.1", "--format", name)
        hoodlet.run(*generate, "--brokers", kafka.brokers, "--topic", topic)
        schema = hoodlet.run(*generate, "--print-schema").stdout
        stream = Stream(hoodlet, tmp_path / name, kafka.brokers, "--topic", topic, "--key", key, "--order-by", "ts")
        stream.catch_up("--format", name, "--schema", schema)
        tables.append(stream.rows())
    assert 800 < len(tables[0]) < 1000
    assert tables[0] == tables[1]


@both_types
@pytest.mark.parametrize(
    ("flags", "left"),
    [
        (("--tombstones", "delete"), "b/1/y"),
        (("--tombstones", "delete", "--max-offsets-per-trigger", 1), "b/1/y"),
        (("--tombstones", "ignore"), "a/1/x b/1/y"),
    ],
)
def test_a_tombstone_deletes_without_ordering_or_partition(kafka, topic, stream, table_type, flags, left):
    kafka.produce(topic, [*(Keyed(row["id"], row) for row in rows("a/1/x b/1/y")), Keyed("a", None), Keyed("q", None)])
    stream.catch_up("--type", table_type, "--partition-by", "v", *flags)
    assert stream.rows() == rows(left)
    assert stream.checkpoint() == {topic: [4]}
    ignored = sum(int(commit["hoodlet.messages.tombstones"]) for commit in stream.commits())
    assert ignored == (2 if "ignore" in flags else 0)


@pytest.mark.parametrize("flags", [(), ("--sql", "SELECT * FROM source WHERE v <> ''")], ids=["plain", "sql"])
def test_a_key_returns_after_its_tombstone_whatever_its_ordering_value(kafka, topic, stream, flags):
    a5, a1, b5 = (Keyed(json.dumps({"id": row["id"]}), row) for row in rows("a/5/x a/1/back b/5/x"))
    kafka.produce(topic, [a5, b5, Keyed(a5.key, None), a1, Keyed(b5.key, None)])
    stream.catch_up("--tombstones", "delete", "--type", "mor", *flags)
    assert stream.rows() == rows("a/1/back")


def test_a_tombstone_without_a_key_and_an_empty_value_are_bad(kafka, topic, stream, tmp_path):
    kafka.produce(topic, [*rows("a/1/x"), None, Keyed("a", b""), *rows("b/1/y")])
    assert "offset 1: a tombstone needs a Kafka key" in stream.fail("--tombstones", "delete")
    stream.catch_up("--tombstones", "delete", "--dead-letters", tmp_path / "dead")
    assert stream.rows() == rows("a/1/x b/1/y")
    assert [letter["offset"] for letter in dead_letters(tmp_path / "dead")] == [1, 2]
