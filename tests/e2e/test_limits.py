"""At each limit of the manual, input is taken; past it, the refusal names the limit and costs little."""

import json
import re

import pytest

from bench.measure import MIB, run_measured
from harness.hoodlet import command_line

KEYED = ("--key", "id", "--order-by", "ts")


def line(**fields):
    return json.dumps({"id": "a", "ts": 1} | fields) + "\n"


def nested(depth):
    return '{"id":"a","ts":1,"v":' + '{"v":' * (depth - 1) + "1" + "}" * depth + "\n"


def schema_of(depth):
    return "id string, ts long, v " + "struct<v:" * (depth - 1) + "int" + ">" * (depth - 1)


def wide(count):
    return line(**{f"c{n}": n for n in range(count - 2)})


def partitions(count):
    return "".join(line(id=str(n), p=n) for n in range(count))


# The input of a given size, the flags, a size that is taken, one far too large, and what the refusal says.
LIMITS = {
    "message": (lambda size: line(v="x" * (size - len(line(v="")))), (), 16 * MIB, 40 * MIB, "16 MiB"),
    "values": (lambda count: line(v=[0] * count), (), 999_000, 5_000_000, "1,?000,?000 values"),
    "nesting": (nested, ("--schema", schema_of(63)), 63, 100_000, "nest"),
    "columns": (wide, (), 9995, 200_000, "more than 10000 different fields"),
    "meta-columns": (wide, (), 3, 9996, "more than 10000 fields"),
    "key": (lambda size: line(id="k" * size), (), 32_000, 32_001, "the limit is 32000"),
    "ordering": (lambda size: line(ts="t" * size), (), 231, 232, "the limit of 231"),
    "folder": (lambda size: line(p="p" * size), ("--partition-by", "p"), 255, 256, "255 bytes"),
    "partitions": (partitions, ("--partition-by", "p"), 10, 200_000, "more than 1000 new partitions"),
}


def write_capped(table, text, *flags):
    """The kernel ends it after ten seconds of processor time."""
    source = table.with_name("input.jsonl")
    source.write_text(text)
    cost, result = run_measured(["/usr/bin/prlimit", "--cpu=10", *command_line("write", table, source, *KEYED, *flags)])
    assert cost.peak_bytes < 512 * MIB
    return result


@pytest.mark.parametrize("limit", LIMITS)
def test_input_past_a_limit_is_refused_and_input_within_it_is_stored(hoodlet, table, limit):
    make, flags, taken, refused, reason = LIMITS[limit]
    result = write_capped(table, make(refused), *flags)
    assert result.returncode == 1
    assert re.search(reason, result.stderr), result.stderr
    assert not table.exists()

    text = make(taken)
    result = write_capped(table, text, *flags)
    assert result.returncode == 0, result.stderr
    assert sorted(hoodlet.jsonl("read", table), key=lambda row: row["id"]) == list(map(json.loads, text.splitlines()))


def test_a_schema_that_nests_too_deep_is_refused(table):
    result = write_capped(table, nested(2), "--schema", schema_of(10_000))
    assert result.returncode == 2
    assert "64" in result.stderr
