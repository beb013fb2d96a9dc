"""Trying a job out: `--console`, `--dry-run` and `--socket`."""

import json
import shlex
import socket

import pytest

from harness.kafka import Keyed
from harness.process import LOOPBACK, free_ports
from harness.rows import parse_jsonl
from harness.streaming import TABLE_FLAGS, Stream, commit_extras, dead_letters, numbered, outcomes, rows


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def groups(kafka):
    return {group.group_id for group in kafka.admin.list_consumer_groups().result().valid}


@pytest.fixture
def console(hoodlet, kafka, topic):
    command = ("ingest", "--console", "--brokers", kafka.brokers, "--topic", topic, "--until-caught-up")
    return lambda *flags, status=0: hoodlet.run(*command, *flags, status=status)


def test_the_console_prints_a_schema_to_paste_and_the_rows_and_stores_nothing(kafka, topic, console, tmp_path):
    messages = [{"id": "a", "it's": 1, "at": {"tags": ["x"]}}, {"id": "b", "it's": 2, "at": None}]
    kafka.produce(topic, messages)
    result = console("--group", topic, "-o", "path=lake")
    assert parse_jsonl(result.stdout) == messages
    [line] = [line for line in result.stderr.splitlines() if line.startswith("--schema")]
    assert shlex.split(line) == ["--schema", "id string, `it's` long, at struct<tags:array<string>>"]
    assert parse_jsonl(console(*shlex.split(line)).stdout) == messages
    assert list(tmp_path.iterdir()) == []
    assert topic not in groups(kafka)


def test_the_console_shows_each_transformed_batch(kafka, topic, console):
    kafka.produce(topic, [Keyed("k", row) for row in rows("a/1/x b/2/y c/3/z")])
    sql = "select upper(id) as name, _kafka_offset as place from source where ts <> 2"
    result = console("--sql", sql, "--max-offsets-per-trigger", 2, "--output", "table")
    lines = result.stdout.splitlines()
    assert lines[:2] == ["--schema 'id string, ts long, v string'", "after --sql: name string, place long"]
    cells = [[word for word in line.split() if word.isalnum()] for line in lines]
    assert [each for each in cells if each[:1] in (["name"], ["A"], ["B"], ["C"])] == [
        ["name", "place"],
        ["A", "0"],
        ["name", "place"],
        ["C", "2"],
    ]
    assert "batch 1: 2 messages (1 applied, 1 filtered)" in result.stderr


def test_the_console_stops_at_a_bad_message_or_only_tells_of_it(kafka, topic, console, tmp_path):
    kafka.produce(topic, [*rows("a/1/x"), "{", *rows("c/1/z")])
    assert "offset 1: " in console(status=1).stderr
    result = console("--dead-letters", "dead")
    assert parse_jsonl(result.stdout) == rows("a/1/x c/1/z")
    assert "offset 1: " in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_without_the_console_a_table_is_needed(hoodlet):
    assert "needs TABLE" in hoodlet.run("ingest", "--topic", "t", status=2).stderr


def test_a_dry_run_tells_what_becomes_of_each_option_and_shows_no_secret(hoodlet, kafka, topic, tmp_path):
    kafka.produce(topic, numbered("k", 5))
    job = {
        "kafka.bootstrap.servers": (kafka.brokers, "honoured, as --brokers"),
        "subscribe": (topic, "honoured, as --topic"),
        "path": ("lake", "honoured"),
        "startingOffsets": (json.dumps({topic: {"0": 2}}), "honoured, as --starting-offsets"),
        "hoodie.datasource.write.recordkey.field": ("id", "honoured, as --key"),
        "hoodie.datasource.write.precombine.field": ("ts", "honoured, as --order-by"),
        "hoodie.deltastreamer.source.kafka.enable.failOnDataLoss": ("false", "honoured, as --fail-on-data-loss"),
        "kafka.sasl.password": ("sesame", "honoured"),
        "kafka.enable.auto.commit": ("true", "unneeded"),
        "kafka.nonsense": ("sesame", "ignored"),
        "spark.serializer": ("Kryo", "unneeded"),
        "my.own.token": ("sesame", "ignored"),
    }
    config = tmp_path / "job.properties"
    config.write_text("".join(f"{key}={value}\n" for key, (value, _) in job.items()))
    command = ("ingest", "--config", config, "--dry-run", "--dead-letters", "dead")
    result = hoodlet.run(*command)
    plan = {row["name"]: row for row in parse_jsonl(result.stdout)}
    assert {key: plan[key]["note"][: len(fate)] for key, (_, fate) in job.items()} == {
        key: fate for key, (_, fate) in job.items()
    }
    assert "the greater ts wins" in plan[str(tmp_path / "lake")]["value"]
    assert [plan[topic][name] for name in ("partition", "start", "end")] == [0, 2, 5]
    assert plan["input"]["value"] == "id string, ts long, v string"

    for_people = hoodlet.run(*command, "--output", "table").stdout
    assert f"{topic}, partition 0: from 2 up to 5" in for_people
    assert "sesame" not in result.stdout + result.stderr + for_people
    assert "id, ts, v" in hoodlet.run(*command, "--key", "uuid", status=2).stderr
    assert list(tmp_path.iterdir()) == [config]


def test_a_dry_run_changes_nothing_and_works_beside_a_running_stream(hoodlet, kafka, topic, stream, table):
    kafka.produce(topic, numbered("a", 3))
    running = stream.start("--trigger", "1h", "--group", "")
    stream.wait_for_checkpoint(running, {topic: [3]})
    kafka.produce(topic, numbered("b", 4))
    (table / ".hoodie/timeline/20200101000000000.commit.requested").touch()
    before = contents(table)

    def offsets(*flags):
        plan = parse_jsonl(stream.catch_up("--dry-run", "--group", topic, "--compression", "gzip", *flags).stdout)
        return [(row["start"], row["end"]) for row in plan if row["item"] == "offsets"]

    assert offsets() == [(3, 7)]
    assert offsets("--reset-offsets") == [(0, 7)]
    stream.fail("--dry-run", "--type", "mor", status=2)
    hoodlet.run("write", table, "-", "-o", "dry-run=true", stdin='{"id":"z","ts":1}', status=2)
    assert contents(table) == before
    assert topic not in groups(kafka)


@pytest.fixture
def server():
    with socket.create_server((LOOPBACK, 0)) as listening:
        listening.settimeout(120)
        yield listening


def address_of(server):
    return f"{LOOPBACK}:{server.getsockname()[1]}"


def test_lines_from_a_socket_are_committed_until_it_closes(hoodlet, table, server, tmp_path):
    flags = ("--format", "delimited", "--trigger", "50ms", "--dead-letters", tmp_path / "dead")
    running = hoodlet.spawn("ingest", table, "--socket", address_of(server), *TABLE_FLAGS, *flags)
    with server.accept()[0] as peer:
        peer.sendall(b"a,1,x\r\n\nb,")
        running.wait_until(lambda: commit_extras(table), "the first commit")
        assert hoodlet.read(table) == rows("a/1/x")
        peer.sendall(b"2,y\nbad\nc,3,z")
    assert running.wait() == 0
    assert hoodlet.read(table) == rows("a/1/x b/2/y c/3/z")
    assert [(each["offset"], each["value"]) for each in dead_letters(tmp_path / "dead")] == [(4, b"bad")]
    assert sum(outcomes(commit)["read"] for commit in commit_extras(table)) == 4
    assert "cannot replay" in running.log


def test_a_flood_from_a_socket_loses_no_line_and_leaves_kafkas_offsets(hoodlet, kafka, topic, stream, table, server):
    kafka.produce(topic, rows("a/1/x"))
    stream.catch_up()
    flags = ("--until-caught-up", "--max-offsets-per-trigger", 30000)
    running = hoodlet.spawn("ingest", table, "--socket", address_of(server), *flags)
    with server.accept()[0] as peer:
        peer.sendall("".join(json.dumps(row) + "\n" for row in numbered("k", 70000)).encode())
        assert running.wait() == 0
    assert hoodlet.sql("select count(*) n from t", t=table) == [{"n": 70001}]
    assert "0 messages" in Stream(hoodlet, table, kafka.brokers, "--topic", topic).catch_up().stderr


def test_a_socket_feeds_the_console_and_a_bad_line_is_named(hoodlet, server):
    running = hoodlet.spawn("ingest", "--console", "--socket", address_of(server), "--trigger", "50ms")
    with server.accept()[0] as peer:
        peer.sendall(b'{"word":"hello"}\n')
        running.wait_for_log('{"word":"hello"}')
        peer.sendall(b"{\n")
        assert running.wait() == 1
    assert f"bad message from {address_of(server)}, line 2: " in running.log


def test_a_socket_that_cannot_be_used_gets_one_line(hoodlet, table):
    address = f"{LOOPBACK}:{free_ports(1)[0]}"
    assert f"cannot reach {address}" in hoodlet.run("ingest", table, "--socket", address, status=75).stderr
    assert "HOST:PORT" in hoodlet.run("ingest", table, "--socket", LOOPBACK, status=2).stderr
    assert not table.exists()
