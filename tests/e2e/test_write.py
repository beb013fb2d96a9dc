"""`hoodlet write` with JSON lines: schemas, conversions, evolution and bad input."""

import json
import os
import pty
import subprocess

import pytest

from harness.hoodlet import command_line
from harness.process import environment
from harness.rows import parse_jsonl, sorted_rows, to_jsonl

KEYED = ("--key", "id", "--order-by", "ts")
SCHEMA = ("--schema", "id string, ts long, v string")
both_types = pytest.mark.parametrize("table_type", ["cow", "mor"])


def row(key, ts, v, **more):
    return {"id": key, "ts": ts, "v": v, **more}


def refusal(hoodlet, table, text, *flags, status=1):
    return hoodlet.run("write", table, "-", *flags, stdin=text, status=status).stderr


def test_several_files_and_standard_input_are_one_commit_in_order(hoodlet, table, tmp_path):
    (tmp_path / "one.jsonl").write_text(to_jsonl([row("a", 1, "first"), row("b", 1, "first")]))
    (tmp_path / "two.jsonl").write_text(to_jsonl([row("b", 1, "third")]))
    piped = to_jsonl([row("a", 1, "second"), row("b", 1, "second")])
    result = hoodlet.run("write", table, tmp_path / "one.jsonl", "-", tmp_path / "two.jsonl", *KEYED, stdin=piped)
    assert hoodlet.read(table) == [row("a", 1, "second"), row("b", 1, "third")]
    [instant] = hoodlet.commits(table)
    assert f"committed 5 records as {instant}" in result.stderr.replace(" (3 stale)", "")
    assert result.stdout == ""


def test_rows_keep_their_order_across_threads(hoodlet, table):
    hoodlet.write(table, (row(f"k{i % 7}", 1, str(i)) for i in range(150_000)), *KEYED, "--threads", 4)
    assert sorted(int(found["v"]) for found in hoodlet.read(table)) == list(range(149_993, 150_000))


def test_inference_sees_the_last_line_of_a_long_input(hoodlet, table):
    rows = [*({"id": i, "n": 1} for i in range(50_000)), {"id": -1, "n": 0.5, "late": True}]
    assert "id long, n double, late boolean" in hoodlet.write(table, rows, "--key", "id").stderr
    assert hoodlet.sql("select sum(n) n, count(late) late from t", t=table) == [{"n": 50_000.5, "late": 1}]


@both_types
def test_a_new_field_is_added_with_evolve(hoodlet, table, table_type):
    hoodlet.write(table, [row("a", 1, "x"), row("b", 1, "x")], *KEYED, "--type", table_type)
    hoodlet.write(table, [{"id": "b", "ts": 2, "note": "hi"}, {"v": None, "ts": 1, "id": "c"}], "--evolve")
    assert hoodlet.read(table) == [
        row("a", 1, "x", note=None),
        row("b", 2, None, note="hi"),
        row("c", 1, None, note=None),
    ]


def test_a_new_field_is_dropped_with_one_warning_without_evolve(hoodlet, table):
    hoodlet.write(table, [row("a", 1, "x")], *KEYED)
    result = hoodlet.write(table, [{"id": "b", "ts": 2, "note": "hi"}] * 30_000, "--threads", 4)
    assert result.stderr.count("field note is not in the schema") == 1
    assert hoodlet.read(table) == [row("a", 1, "x"), row("b", 2, None)]


@both_types
def test_partial_updates_keep_a_field_that_is_missing(hoodlet, table, table_type):
    hoodlet.write(table, [row("b", 1, "x")], *KEYED, "--type", table_type, "--partial-updates")
    hoodlet.write(table, [{"id": "b", "ts": 2, "note": "hi"}], "--evolve")
    assert hoodlet.read(table) == [row("b", 2, "x", note="hi")]


@both_types
def test_evolve_promotes_numbers_and_reaches_into_structs(hoodlet, table, table_type):
    schema = "id string, n int, s struct<a:int>"
    hoodlet.write(table, [{"id": "a", "n": 1, "s": {"a": 1}}], "--key", "id", "--schema", schema, "--type", table_type)
    hoodlet.write(table, [{"id": "b", "n": 2**40, "s": {"b": ["x"], "a": 0.5}}], "--evolve")
    assert hoodlet.read(table) == [
        {"id": "a", "n": 1, "s": {"a": 1.0, "b": None}},
        {"id": "b", "n": 2**40, "s": {"a": 0.5, "b": ["x"]}},
    ]
    assert 'field n: "many"' in refusal(hoodlet, table, '{"id":"c","n":"many"}', "--evolve")


def test_a_narrower_schema_is_widened_to_the_tables(hoodlet, table):
    hoodlet.write(table, [row("a", 1, "x")], *KEYED)
    hoodlet.write(table, [row("b", 2, "not asked for")], "--schema", "ts int, id string")
    assert hoodlet.read(table) == [row("a", 1, "x"), row("b", 2, None)]


def test_names_that_avro_forbids_are_refused_or_renamed(hoodlet, table):
    text = '{"id":"a","unit price":1,"unit-price":2}'
    assert "unit price" in hoodlet.run("write", table, "-", "--key", "id", stdin=text, status=None).stderr
    hoodlet.run("write", table, "-", "--key", "id", "--rename-fields", stdin=text)
    hoodlet.write(table, [{"unit-price": 4, "id": "b"}])
    assert hoodlet.read(table) == [
        {"id": "a", "unit_x20price": 1, "unit_x2Dprice": 2},
        {"id": "b", "unit_x20price": None, "unit_x2Dprice": 4},
    ]


@both_types
def test_numbers_as_strings_and_big_integers_are_exact(hoodlet, table, table_type):
    flags = (*KEYED, "--type", table_type, "--schema", "id long, ts long, v string")
    hoodlet.write(table, [row(2**53, "10", "007"), row(2**53 + 1, 42.0, "x"), row(-(2**63), "42", "y")], *flags)
    hoodlet.write(table, [row(2**53, "9", "late")])
    assert hoodlet.read(table) == sorted_rows([row(2**53, 10, "007"), row(2**53 + 1, 42, "x"), row(-(2**63), 42, "y")])


@pytest.mark.parametrize(
    ("value", "kind"), [('"4x"', "long"), ('""', "long"), ("1.5", "long"), (str(2**63), "long"), (str(2**31), "int")]
)
def test_a_value_that_does_not_fit_is_named_and_nothing_is_committed(hoodlet, table, tmp_path, value, kind):
    hoodlet.write(table, [{"id": "a", "n": 1}], "--key", "id", "--schema", f"id string, n {kind}")
    path = tmp_path / "in.jsonl"
    path.write_text(f'{{"id":"a","n":2}}\n\n{{"id":"b","n":{value}}}\n')
    message = hoodlet.run("write", table, path, status=1).stderr
    assert f"{path}: line 3: field n: {value} does not fit type {kind}" in message
    assert hoodlet.read(table) == [{"id": "a", "n": 1}]
    assert len(hoodlet.commits(table)) == 1


@both_types
def test_timestamps_in_several_spellings_are_one_instant_whatever_the_hosts_zone(hoodlet, table, table_type):
    spellings = ["2024-03-01T16:30:00Z", "2024-03-02T00:30:00+08:00", "2024-03-01 16:30:00", "20240301163000"]
    rows = [{"id": i, "at": at} for i, at in enumerate([*spellings, 1709310600000, "2024-03-01T16:30:00.123456Z"])]
    flags = ("--key", "id", "--type", table_type, "--schema", "id int, at timestamp", "--timezone", "UTC")
    flags += ("--timestamp-format", "yyyyMMddHHmmss", "--timestamp-unit", "ms")
    for _ in ("base files", "then logs"):
        hoodlet.run("write", table, "-", *flags, stdin=to_jsonl(rows), env={"TZ": "Asia/Tokyo"})
        times = [found["at"] for found in sorted(hoodlet.read(table), key=lambda found: found["id"])]
        assert times == ["2024-03-01T16:30:00.000000Z"] * 5 + ["2024-03-01T16:30:00.123456Z"]
    assert 'field at: "2024-02-30 00:00:00"' in refusal(hoodlet, table, '{"id":9,"at":"2024-02-30 00:00:00"}')


def test_lenient_stores_null_and_counts_it_but_not_for_the_ordering_field(hoodlet, table):
    flags = (*KEYED, "--schema", "id string, ts long, v int", "--lenient")
    assert "2 values did not fit" in hoodlet.write(table, [row("a", 1, "abc"), row("b", 1, 2**31)], *flags).stderr
    assert hoodlet.read(table) == [row("a", 1, None), row("b", 1, None)]
    assert "field ts" in refusal(hoodlet, table, '{"id":"a","ts":"soon"}', "--lenient")


def test_a_delete_needs_only_key_and_partition(hoodlet, table):
    hoodlet.write(table, [row("a", 5, "x"), row("b", 5, "x")], *KEYED, "--partition-by", "v")
    hoodlet.write(table, [{"id": "a", "v": "x", "ts": "never read"}], "--op", "delete")
    assert hoodlet.read(table) == [row("b", 5, "x")]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"id":"b","ts":', "not a valid JSON object"),
        ('{"id":"\udcff","ts":1}', "not valid UTF-8"),
        ('{"id":"b","x":' + "[" * 100_000 + "}", "nested more than 256"),
        ('{"id":"' + "x" * 20_000_000 + '"}', "16 MiB"),
        ('{"ts":1}', "id"),
    ],
    ids=["cut off", "not UTF-8", "too deep", "too long", "no key"],
)
@pytest.mark.parametrize("schema", [SCHEMA, ()], ids=["given", "inferred"])
def test_the_first_bad_line_is_named_and_no_table_is_made(hoodlet, table, line, reason, schema):
    good = to_jsonl([row("a", 1, "x")])
    message = refusal(hoodlet, table, good * 20_000 + line + "\n" + good * 20_000 + line, *KEYED, *schema)
    assert reason in message.partition("standard input: line 20001: ")[2]
    assert not (table / ".hoodie/hoodie.properties").exists()


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (("--schema", "id strnig"), "strnig"),
        (("--timezone", "Mars/Olympus"), "Mars/Olympus"),
        (("--timestamp-format", "yyyy-QQ"), "yyyy-QQ"),
        (("--encoding", "Klingon"), "Klingon"),
        (("--key", "uuid"), "uuid"),
    ],
)
def test_a_wrong_setting_is_a_usage_error(hoodlet, table, flags, named):
    assert named in refusal(hoodlet, table, '{"id":"a"}', *flags, status=2)


def test_a_missing_file_stops_the_run_before_any_is_read(hoodlet, table):
    message = hoodlet.run("write", table, "-", "absent.csv", stdin="broken", status=1).stderr
    assert "absent.csv: No such file" in message


def test_a_schema_may_be_an_avro_file(hoodlet, table, tmp_path):
    price = {"type": "bytes", "logicalType": "decimal", "precision": 10, "scale": 2}
    fields = [{"name": "id", "type": "string"}, {"name": "price", "type": ["null", price]}]
    (tmp_path / "row.avsc").write_text(json.dumps({"type": "record", "name": "row", "fields": fields}))
    hoodlet.write(table, [{"id": 1, "price": 19.9}], "--key", "id", "--schema", tmp_path / "row.avsc")
    assert hoodlet.read(table) == [{"id": "1", "price": "19.90"}]


def test_a_terminal_shows_progress(table, tmp_path):
    (tmp_path / "in.jsonl").write_text(to_jsonl([row("a", 1, "x")]))
    ours, theirs = pty.openpty()
    command = command_line("write", table, tmp_path / "in.jsonl", *KEYED, *SCHEMA)
    subprocess.run(command, stderr=theirs, env=environment(TERM="xterm"), check=True)
    shown = os.read(ours, 65536).decode()
    os.close(theirs)
    os.close(ours)
    assert "100%" in shown
    assert "loading" in shown


def test_the_trips_job_gives_the_rows_that_spark_gave(hoodlet, table, shared):
    job = shared / "pipelines/trips"
    options = ("--config", job / "job.properties", "--schema", (job / "schema.txt").read_text())
    hoodlet.run("write", table, job / "batch-1.jsonl", *options, "--mode", "overwrite")
    hoodlet.run("write", table, job / "batch-2.jsonl")
    hoodlet.run("write", table, job / "batch-3-delete.jsonl", "--op", "delete")
    assert hoodlet.read(table) == sorted_rows(parse_jsonl((job / "expected.jsonl").read_text()))
