"""`--dead-letters`: a bad message is kept once, with its commit, and can be loaded again."""

import json
import shutil

import pytest

from harness.kafka import Keyed
from harness.steps import fail_at_each_step
from harness.streaming import TABLE_FLAGS, Stream, commit_extras, dead_letters, numbered, outcomes, rows

CUT_OFF = b'{"id":"b","ts":'


@pytest.fixture
def dead(tmp_path):
    return tmp_path / "dead"


def bad(count):
    return [{"id": f"bad{number}", "ts": "soon"} for number in range(count)]


def test_a_poison_message_is_kept_with_its_key_bytes_place_and_reason(kafka, topic, stream, dead):
    poisons = [CUT_OFF, b'{"id":"\xff","ts":1}', b'{"v":' + b"[" * 100000, b'{"id":"b","ts":"\\u0000\\n"}', b""]
    kafka.produce(topic, [*rows("a/1/x"), *[Keyed(b"\xfek", poison) for poison in poisons], *rows("c/1/z")])
    log = stream.catch_up("--dead-letters", dead).stderr
    stream.catch_up("--dead-letters", dead)

    assert stream.rows() == rows("a/1/x c/1/z")
    assert stream.checkpoints() == [{topic: [7]}]
    letters = dead_letters(dead)
    assert [[each[name] for name in ("topic", "partition", "offset", "key", "value")] for each in letters] == [
        [topic, 0, offset, b"\xfek", poison] for offset, poison in enumerate(poisons, 1)
    ]
    assert "JSON" in letters[0]["reason"]
    assert "UTF-8" in letters[1]["reason"]
    assert letters[0]["timestamp"] > 1.7e12
    assert [path.suffix for path in dead.iterdir()] == [".jsonl"]
    assert f"warning: bad message in topic {topic}, partition 0, offset 1: " in log


def test_letters_name_the_missing_key_ordering_value_or_misfit_number(kafka, topic, stream, dead):
    no_keys = [{"id": None, "ts": 1}, {"id": "", "ts": 1}, {"ts": 1}]
    numbers = [{"id": "n", "ts": value} for value in ("4x", 1.5, 2**63)]
    kafka.produce(topic, [*no_keys, {"id": "some-key", "ts": None}, *rows("b/1/y"), *numbers])
    stream.catch_up("--dead-letters", dead)
    assert stream.rows() == rows("b/1/y")
    named = [["id"]] * 3 + [["ts", "some-key"]] + [["ts", str(each["ts"]), "long"] for each in numbers]
    letters = dead_letters(dead)
    assert [letter["offset"] for letter in letters] == [0, 1, 2, 3, 5, 6, 7]
    for letter, words in zip(letters, named, strict=True):
        assert letter["key"] is None
        assert [word for word in words if word not in letter["reason"]] == []


def test_every_message_has_one_outcome_in_the_commit_and_the_log(kafka, topic, stream, dead):
    flags = ("--dead-letters", dead, "--type", "mor", "--partition-by", "v")
    kafka.produce(topic, rows("a/5/eu"))
    stream.catch_up(*flags)
    clash = {"id": "d", "ts": 1, "v": "eu/west"}
    kafka.produce(topic, [*rows("a/4/eu b/1/eu skip/1/eu"), None, CUT_OFF, clash, *rows("c/1/eu")])
    log = stream.catch_up(*flags, "--sql", "select * from source where id <> 'skip'").stderr
    wanted = {"read": 7, "applied": 2, "stale": 1, "filtered": 1, "tombstones": 1, "dead": 2}
    assert outcomes(stream.commits()[-1]) == wanted
    assert log.count("(2 applied, 1 stale, 1 filtered, 1 tombstone, 2 dead letters)") == 2
    assert [letter["offset"] for letter in dead_letters(dead)] == [5, 6]


def test_a_message_that_sql_flattens_is_stored_whole_or_not_at_all(kafka, topic, stream, dead):
    kafka.produce(topic, [{"ids": ["a", "b", "c"]}, {"ids": ["d", None]}, {"ids": []}])
    sql = "select unnest(ids) as id, _kafka_offset as ts, _kafka_topic as v from source"
    stream.catch_up("--dead-letters", dead, "--schema", "ids array<string>", "--sql", sql)
    assert stream.rows() == [{"id": key, "ts": 0, "v": topic} for key in "abc"]
    assert outcomes(stream.commits()[-1]) == {"read": 3, "extra": 2, "applied": 3, "filtered": 1, "dead": 1}
    assert [letter["offset"] for letter in dead_letters(dead)] == [1]


def test_letters_from_a_long_backlog_keep_their_places_across_chunks_and_files(kafka, stream_of, dead):
    topic = kafka.create_topic(partitions=2)
    poison = b"x" * 3000
    messages = [
        poison if at % 10 == 3 else None if at % 10 == 5 else row for at, row in enumerate(numbered("k", 10000))
    ]
    for partition in (0, 1):
        kafka.produce(topic, messages, partition)
    stream = stream_of("--topic", topic, "--op", "insert", "--dead-letters", dead)
    stream.catch_up()
    assert [outcomes(each) for each in stream.commits()] == [
        {"read": 20000, "applied": 16000, "tombstones": 2000, "dead": 2000}
    ]
    assert len(list(dead.iterdir())) > 1
    assert sorted((each["partition"], each["offset"], each["value"]) for each in dead_letters(dead)) == [
        (partition, offset, poison) for partition in (0, 1) for offset in range(3, 10000, 10)
    ]


def test_bad_messages_do_not_hinder_inference_or_evolution(hoodlet, kafka, table, topic, dead):
    stream = Stream(hoodlet, table, kafka.brokers, "--topic", topic, "--key", "id", "--dead-letters", dead, "--evolve")
    kafka.produce(topic, [CUT_OFF, None, "[]"])
    stream.catch_up()
    kafka.produce(topic, [CUT_OFF, {"id": "a"}])
    stream.catch_up()
    kafka.produce(topic, [{"id": "b"}, CUT_OFF, {"id": "c", "n": 1}, CUT_OFF])
    stream.catch_up()
    assert stream.rows() == [{"id": "a", "n": None}, {"id": "b", "n": None}, {"id": "c", "n": 1}]
    assert [letter["offset"] for letter in dead_letters(dead)] == [0, 2, 3, 6, 8]
    assert sum(outcomes(each)["read"] for each in stream.commits()) == 9


def test_a_schema_that_is_simply_wrong_stops_the_run(kafka, topic, stream, table, dead):
    kafka.produce(topic, bad(200) + numbered("k", 100))
    error = stream.fail("--dead-letters", dead)
    for words in ["200 of the last 300", "--max-dead-share", f"topic {topic}, partition 0, offset 0: ", "soon"]:
        assert words in error
    assert not table.exists()
    assert list(dead.iterdir()) == []

    assert "120 of the last 120" in stream.fail("--dead-letters", dead, "--max-offsets-per-trigger", 40)
    assert stream.checkpoint() == {topic: [80]}
    stream.catch_up("--dead-letters", dead, "--max-dead-share", "1")
    assert [letter["offset"] for letter in dead_letters(dead)] == list(range(200))


def test_a_burst_of_bad_messages_in_a_good_batch_does_not_stop_the_run(kafka, topic, stream, dead):
    kafka.produce(topic, bad(500) + numbered("k", 500))
    stream.catch_up("--dead-letters", dead)
    assert len(dead_letters(dead)) == len(stream.rows()) == 500


def test_a_wrong_folder_is_refused_before_any_message_is_bad(kafka, topic, stream, table, dead):
    kafka.produce(topic, rows("a/1/x"))
    dead.write_text("a file")
    assert str(dead) in stream.fail("--dead-letters", dead)
    assert "outside the table" in stream.fail("--dead-letters", table / "dead", status=2)
    assert not table.exists()


@pytest.fixture
def work(tmp_path):
    """Holds both the table and its dead letters."""
    return tmp_path / "work"


@pytest.fixture
def midway(hoodlet, kafka, topic, work):
    """A stream with a row and a letter committed, and one of each still to read."""
    flags = ("--topic", topic, "--op", "insert", "--group", "", "--dead-letters", work / "dead", *TABLE_FLAGS)
    stream = Stream(hoodlet, work / "table", kafka.brokers, *flags)
    kafka.produce(topic, [*rows("a/1/x"), CUT_OFF])
    stream.catch_up()
    kafka.produce(topic, [CUT_OFF, *rows("c/1/z")])
    shutil.copytree(work, work.with_name("before"))
    return stream


def offsets_in(folder):
    return [letter["offset"] for letter in dead_letters(folder)]


@pytest.mark.parametrize("fills_disk", [False, True], ids=["kill", "full disk"])
@pytest.mark.parametrize(("part", "stride"), [("dead", 1), ("table", 5), pytest.param("", 1, marks=pytest.mark.soak)])
def test_a_failure_at_any_step_neither_loses_nor_repeats_a_letter(
    midway, topic, killer, work, fills_disk, part, stride
):
    seen = set()
    before = work.with_name("before")
    for result in fail_at_each_step(midway, killer, work, before, only_in=part, stride=stride, fills_disk=fills_disk):
        if fills_disk:
            error = result.stderr.splitlines()[-1]
            assert "No space left" in error
            assert str(work) in error
        seen.add((midway.checkpoint()[topic][0], *offsets_in(work / "dead")))
        midway.catch_up()
        assert offsets_in(work / "dead") == [1, 2]
        assert [path.suffix for path in (work / "dead").iterdir()] == [".jsonl"] * 2
        assert midway.rows() == rows("a/1/x c/1/z")
    # No letter shows before its commit. The rename comes in the gap between the two.
    assert seen - {(4, 1), (4, 1, 2)} == {(2, 1)}
    assert part == "table" or (4, 1) in seen


def test_hidden_letters_outlast_other_runs_and_other_tables(hoodlet, kafka, midway, topic, killer, work):
    dead = work / "dead"
    for _ in fail_at_each_step(midway, killer, work, work.with_name("before"), only_in="dead"):
        if midway.checkpoint() == {topic: [4]}:
            break
    assert offsets_in(dead) == [1]
    keep_few = ["-ohoodie.clean.commits.retained=1", "-ohoodie.keep.min.commits=2", "-ohoodie.keep.max.commits=3"]
    for number in range(5):
        hoodlet.write(midway.table, numbered("z", 1, number), *keep_few)
    assert [commit for commit in commit_extras(midway.table) if "hoodlet.dead-letters" in commit] == []
    hoodlet.write(work / "other", rows("o/1/x"), *TABLE_FLAGS, "--dead-letters", dead)
    assert offsets_in(dead) == [1]
    moved = midway.table.rename(work / "moved")
    Stream(hoodlet, moved, kafka.brokers, "--topic", topic, "--dead-letters", dead).catch_up()
    assert offsets_in(dead) == [1, 2]


def test_letters_load_again_once_the_cause_is_mended(hoodlet, kafka, topic, stream, table, dead, tmp_path):
    schema = ("--schema", "id string, ts long, n int")
    kafka.produce(topic, [{"id": "a", "ts": 1, "n": 1}, {"id": "b", "ts": 1, "n": 2**40}, Keyed("k", CUT_OFF)])
    stream.catch_up(*schema, "--dead-letters", dead)
    load = ("write", table, dead, "--format", "dead-letters")
    assert "line 1: " in hoodlet.run(*load, status=1).stderr

    hoodlet.run(*load, "--evolve", "--dead-letters", tmp_path / "still-dead")
    assert stream.rows() == [{"id": "a", "ts": 1, "n": 1}, {"id": "b", "ts": 1, "n": 2**40}]
    assert dead_letters(tmp_path / "still-dead") == dead_letters(dead)[1:]
    assert "0 messages" in stream.catch_up("--schema", "id string, ts long, n long").stderr


def test_letters_load_in_their_own_format_with_their_kafka_columns(hoodlet, kafka, topic, stream, table, dead):
    kafka.produce(topic, ["a|1|x", "b;2;y", json.dumps(rows("c/3/z")[0])])
    stream.catch_up("--format", "delimited", "--delimiter", "|", "--dead-letters", dead)
    semicolons, as_json = next(dead.iterdir()).read_text().splitlines()
    load = ("write", table, "-", "--format", "dead-letters", *TABLE_FLAGS)
    sql = "select id, ts, v || _kafka_offset as v from source"
    hoodlet.run(*load, "--delimiter", ";", "--sql", sql, stdin=semicolons)
    hoodlet.run(*load, "--message-format", "json", stdin=as_json)
    assert stream.rows() == rows("a/1/x b/2/y1 c/3/z")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [('{"value":"e30="}\n\n{"id":"a"}', "line 3: not a dead letter"), ('{"value":"%"}', "value is not base64")],
)
def test_a_file_that_holds_no_dead_letters_is_refused(hoodlet, table, tmp_path, text, complaint):
    load = ("write", table, "-", "--format", "dead-letters", *TABLE_FLAGS, "--dead-letters", tmp_path / "dead")
    assert complaint in hoodlet.run(*load, stdin=text, status=1).stderr
    assert not table.exists()


@pytest.mark.parametrize(
    ("name", "text", "flags"),
    [
        ("in.jsonl", '{"id":"a","ts":1,"v":"x"}\n{"id":"b","ts":"2.5","v":"y"}\n', ()),
        ("in.csv", "id,ts,v\na,1,x\nb,2.5,y\n", ()),
        ("in.txt", "\ufeffa,1,x\r\nb,2.5,y\r\n\r\n", ("--format", "delimited")),
        ("mac.txt", "a,1,x\rb,2.5,y", ("--format", "delimited")),
    ],
)
def test_write_keeps_the_bad_records_of_a_file(hoodlet, table, dead, tmp_path, name, text, flags):
    (tmp_path / name).write_text(text, newline="")
    hoodlet.run("write", table, name, *TABLE_FLAGS, *flags, "--dead-letters", dead)
    assert hoodlet.read(table) == rows("a/1/x")
    assert [(each["topic"], each["offset"]) for each in dead_letters(dead)] == [(name, 3 if "csv" in name else 2)]

    mended = ("--schema", "id string, ts double, v string", "--sql", "select id, (ts * 2)::long as ts, v from source")
    hoodlet.run("write", table, dead, "--format", "dead-letters", *mended)
    assert hoodlet.read(table) == rows("a/1/x b/5/y")


@pytest.mark.parametrize("sql", [(), ("--sql", "select * from source")], ids=["plain", "sql"])
def test_tombstones_keep_their_order_and_one_without_a_key_is_a_letter(hoodlet, kafka, topic, stream, dead, sql):
    a, b, a_again = [Keyed(row["id"], row) for row in rows("a/1/x b/1/x a/2/back")]
    kafka.produce(topic, [a, b, Keyed("a", None), None, a_again, Keyed("b", None)])
    stream.catch_up("--tombstones", "delete", "--dead-letters", dead, *sql)
    assert stream.rows() == rows("a/2/back")
    assert outcomes(stream.commits()[-1]) == {"read": 6, "applied": 5, "dead": 1}
    assert [(each["offset"], each["key"], each["value"]) for each in dead_letters(dead)] == [(3, None, None)]
    hoodlet.run("write", stream.table, dead, "--format", "dead-letters", "--evolve")
    assert stream.rows() == rows("a/2/back")
