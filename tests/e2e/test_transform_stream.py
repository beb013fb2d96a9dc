"""`--sql` on Kafka: its columns, and what becomes of each message."""

import time
from datetime import datetime

from harness.kafka import Keyed
from harness.streaming import dead_letters, numbered, outcomes, rows


def test_kafkas_columns_say_where_a_message_was(kafka, stream_of):
    topic = kafka.create_topic(partitions=2)
    before = time.time()
    kafka.produce(topic, ["broken", *rows("a/1/x"), None, Keyed("钥", rows("b/1/y")[0])], partition=1)
    stream = stream_of("--topic", topic, "--dead-letters", "dead")
    columns = "_kafka_key AS k, _kafka_topic AS t, _kafka_partition AS p, _kafka_offset, _kafka_timestamp AS sent"
    stream.catch_up("--sql", f"SELECT *, {columns} FROM source")
    found = stream.rows()
    for row in found:
        assert datetime.fromisoformat(row.pop("sent")).timestamp() >= int(before)
    assert found == [
        rows("a/1/x")[0] | {"k": None, "t": topic, "p": 1, "_kafka_offset": 1},
        rows("b/1/y")[0] | {"k": "钥", "t": topic, "p": 1, "_kafka_offset": 3},
    ]


def test_a_faulty_statement_stops_the_run_while_the_topic_is_still_empty(stream, table):
    assert '"w" not found' in stream.fail("--sql", "SELECT id, ts, w FROM source", status=2)
    assert not table.exists()


def test_a_failure_names_its_message_and_commits_nothing_past_it(kafka, topic, stream):
    kafka.produce(topic, rows("a/1/1 b/1/2 c/1/x d/1/4"))
    error = stream.fail("--sql", "SELECT id, ts, v::INT AS v FROM source")
    assert f"topic {topic}, partition 0, offset 2: --sql: Conversion Error" in error
    assert stream.checkpoint() == {}


def test_each_message_is_stored_filtered_or_dead_as_a_whole(kafka, topic, stream, tmp_path):
    def cells(number):
        return {7: "1,x", 8: "1,,2", 9: "skip"}.get(number % 500, "1,2" if number % 2 else "3")

    messages = [row | {"v": cells(number)} for number, row in enumerate(numbered("k", 10_000))]
    kafka.produce(topic, messages)
    statement = """
        SELECT id || '-' || nullif(part, '')::INT AS id, ts, v
        FROM source, unnest(split(v, ',')) parts(part) WHERE v <> 'skip'"""
    stream.catch_up("--sql", statement, "--dead-letters", tmp_path / "dead")

    good = [row for row in messages if row["v"] in ("1,2", "3")]
    assert stream.rows() == [row | {"id": f"{row['id']}-{part}"} for row in good for part in row["v"].split(",")]
    letters = sorted(dead_letters(tmp_path / "dead"), key=lambda letter: letter["offset"])
    assert [letter["offset"] for letter in letters] == [n for n in range(10_000) if n % 500 in (7, 8)]
    assert all("Could not convert string 'x'" in letter["reason"] for letter in letters[0::2])
    assert all("key field id is null" in letter["reason"] for letter in letters[1::2])
    assert [outcomes(commit) for commit in stream.commits()] == [
        {"read": 10_000, "applied": 14_900, "extra": 4_960, "filtered": 20, "dead": 40}
    ]


def test_a_key_that_is_not_text_spoils_only_a_statement_that_reads_it(kafka, topic, stream, tmp_path):
    kafka.produce(topic, [Keyed(b"\xff", rows("a/1/x")[0]), Keyed("k", rows("b/1/x")[0])])
    stream.catch_up("--sql", "SELECT id, ts, _kafka_key AS v FROM source", "--dead-letters", tmp_path / "dead")
    assert stream.rows() == rows("b/1/k")
    assert ["not UTF-8" in letter["reason"] for letter in dead_letters(tmp_path / "dead")] == [True]
    stream.catch_up("--sql", "FROM source", "--reset-offsets")
    assert stream.rows() == rows("a/1/x b/1/x")


def test_raw_text_is_taken_apart_by_the_statement(hoodlet, kafka, topic, table):
    kafka.produce(topic, ["a 1 x", "# a note", "a 1 y"])
    statement = """
        SELECT f[1] AS id, f[2]::BIGINT AS ts, f[3] AS v
        FROM (SELECT split(value, ' ') AS f FROM source WHERE value NOT LIKE '#%')"""
    command = ("ingest", table, "--brokers", kafka.brokers, "--topic", topic, "--until-caught-up")
    hoodlet.run(*command, "--format", "text", "--sql", statement, "--key", "id", "--order-by", "ts")
    kafka.produce(topic, ["b 2 z"])
    hoodlet.run(*command, "--format", "text", "--sql", statement)
    assert hoodlet.read(table) == rows("a/1/y b/2/z")


def test_a_restart_without_a_schema_keeps_the_columns_that_its_samples_lack(hoodlet, kafka, topic, table):
    command = ("ingest", table, "--brokers", kafka.brokers, "--topic", topic, "--until-caught-up", "--key", "id")
    command += ("--sql", "SELECT *, nvl(v, '-') || raw AS shown FROM (SELECT *, ts * 2 AS raw FROM source)")
    kafka.produce(topic, rows("a/1/x"))
    hoodlet.run(*command)
    kafka.produce(topic, [{"id": "b", "ts": 2}])
    hoodlet.run(*command)
    assert [row["shown"] for row in hoodlet.read(table)] == ["x2", "-4"]


def test_a_statement_sees_the_fields_that_evolution_adds(kafka, topic, stream):
    kafka.produce(topic, rows("a/1/x b/1/skip"))
    flags = ("--evolve", "--sql", "FROM source WHERE v <> 'skip'")
    stream.catch_up(*flags)
    kafka.produce(topic, [*numbered("k", 3000), rows("z/1/x")[0] | {"note": "new"}])
    stream.catch_up(*flags)
    assert [row["note"] for row in stream.rows()] == [None] * 3001 + ["new"]


def test_change_events_still_delete_and_keep_their_order_through_a_projection(hoodlet, kafka, topic, table):
    def event(lsn, op, key, v=None):
        image = {"before" if op == "d" else "after": {"id": key, "v": v}}
        return {"op": op, "source": {"connector": "postgresql", "lsn": lsn}, **image}

    kafka.produce(topic, [event(1, "c", "a", "x"), event(3, "u", "b", "new"), event(2, "c", "b", "old")])
    kafka.produce(topic, [event(4, "d", "a")])
    source = ("--brokers", kafka.brokers, "--topic", topic, "--until-caught-up", "--format", "debezium")
    hoodlet.run("ingest", table, *source, "--key", "id", "--sql", "SELECT id, upper(v) AS v FROM source")
    assert hoodlet.read(table, "--columns", "id,v") == [{"id": "b", "v": "NEW"}]
