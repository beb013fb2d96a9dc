"""`hoodlet diff`."""

import json
import subprocess
from pathlib import Path

from harness.hoodlet import command_line
from harness.process import environment
from harness.rows import parse_jsonl
from harness.streaming import TABLE_FLAGS, rows


def diff(hoodlet, *flags):
    """Each difference as (kind, key, columns, row in a, row in b). The exit status must agree."""
    result = hoodlet.run("diff", "a", "b", *flags, status=None)
    found = parse_jsonl(result.stdout)
    assert result.returncode == (1 if found else 0), result.stderr

    def parsed(text):
        return text and json.loads(text)

    return [
        (each["difference"], parsed(each["key"]), each["columns"], parsed(each["a"]), parsed(each["b"]))
        for each in found
    ]


def test_how_rows_are_stored_does_not_count(hoodlet):
    row = {"id": "a\nb", "n": 1, "s": {"x": 1, "y": [{"p": "1", "q": 2}]}, "m": {"k": 1, "j": 2}}
    schema = "id string, n int, s struct<x:int, y:array<struct<p:string, q:int>>>, m map<string,int>"
    other = "m map<string,int>, s struct<y:array<struct<q:int, p:string>>, x:int>, n long, id string, e string"
    hoodlet.write("a", [row], "--schema", schema, "--key", "id")
    flags = ("--schema", other, "--key", "id", "--type", "mor", "--partition-by", "n", "--table-version", 6)
    hoodlet.write("b", [row | {"s": None}], *flags)
    hoodlet.write("b", [row | {"m": {"j": 2, "k": 1}}])
    result = hoodlet.run("diff", "a", "b")
    assert result.stdout == ""
    assert "has no column e" in result.stderr
    assert "the types int and " in result.stderr
    assert "no difference in 1 row" in result.stderr


def test_changed_and_missing_rows_are_shown_by_key(hoodlet):
    hoodlet.write("a", rows("a/1/x b/1/x c/1/null d/1/x"), *TABLE_FLAGS)
    hoodlet.write("b", [*rows("a/1/x b/2/y e/1/x"), {"id": "c", "ts": 1, "v": None}], *TABLE_FLAGS)
    assert diff(hoodlet) == [
        ("changed", {"id": "b"}, "ts,v", *rows("b/1/x b/2/y")),
        ("changed", {"id": "c"}, "v", *rows("c/1/null"), {"id": "c", "ts": 1, "v": None}),
        ("only_a", {"id": "d"}, None, *rows("d/1/x"), None),
        ("only_b", {"id": "e"}, None, None, *rows("e/1/x")),
    ]
    assert [key["id"] for _, key, *_ in diff(hoodlet, "--columns", "ts")] == ["b", "d", "e"]
    result = hoodlet.run("diff", "a", "b", "--output", "table", status=1)
    assert 'only in b: {"id":"e"}\n+ {"id":"e","ts":1,"v":"x"}\n' in result.stdout
    assert "2 changed, 1 only in a, 1 only in b, 1 the same" in result.stderr


def test_a_repeated_row_is_a_difference(hoodlet):
    hoodlet.write("a", rows("a/1/x a/1/y a/1/y"), *TABLE_FLAGS, "--op", "insert")
    hoodlet.write("b", rows("a/1/y"), *TABLE_FLAGS)
    assert diff(hoodlet) == [("only_a", {"id": "a"}, None, row, None) for row in rows("a/1/x a/1/y")]


def test_tables_without_a_key_are_compared_as_whole_rows(hoodlet):
    hoodlet.write("a", rows("a/1/x b/1/x"), "--op", "insert")
    hoodlet.write("b", rows("b/1/y a/1/x"), "--op", "insert")
    assert [(kind, key) for kind, key, *_ in diff(hoodlet)] == [("only_a", None), ("only_b", None)]
    assert diff(hoodlet, "--key", "id") == [("changed", {"id": "b"}, "v", *rows("b/1/x b/1/y"))]


def test_what_cannot_be_compared_is_named(hoodlet):
    hoodlet.write("a", rows("a/1/x"), "--key", "id")
    assert "not a Hudi table" in hoodlet.run("diff", "a", "b", status=1).stderr
    hoodlet.write("b", rows("a/1/x"), "--key", "v")
    assert "different keys, id and v" in hoodlet.run("diff", "a", "b", status=2).stderr
    assert "nope" in hoodlet.run("diff", "a", "b", "--key", "nope", status=2).stderr
    assert "nope" in hoodlet.run("diff", "a", "b", "--key", "id", "--columns", "nope", status=2).stderr
    assert diff(hoodlet, "--key", "id") == []


def test_tables_larger_than_memory_are_compared_within_it(hoodlet, tmp_path):
    count = 70_000
    for name, order, odd in (("a", range(count), "x"), ("b", reversed(range(count)), "y")):
        lines = "".join(f'{{"id":{n},"v":"{odd if n == 7_777 else ""}"}}\n' for n in order)
        widen = "SELECT id, v, repeat('wide', 250) AS w FROM source"
        hoodlet.run("write", name, "-", "--key", "id", "--op", "bulk_insert", "--sql", widen, stdin=lines)
    assert [(key, columns) for _, key, columns, *_ in diff(hoodlet, "--memory", "128MiB")] == [({"id": 7_777}, "v")]

    # With all but one row missing, the process waits for its output to be read, and can be looked at.
    hoodlet.write("c", [{"id": 1}], "--key", "id")
    command = command_line("diff", "a", "c", "--memory", "128MiB")
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), stdout=subprocess.PIPE) as running:
        assert running.stdout.readline()
        status = Path(f"/proc/{running.pid}/status").read_text().splitlines()
    [peak_kib] = [int(line.split()[1]) for line in status if line.startswith("VmHWM")]
    assert peak_kib < 128 * 1024
    assert running.returncode == 1
