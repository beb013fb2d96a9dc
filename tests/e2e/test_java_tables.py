"""Every table that Java Hudi wrote reads as its expected file, byte for byte."""

import json

import pytest

from harness.java_tables import FOLDER, properties, unzip
from harness.rows import META_COLUMNS

SUFFIX = ".expected.jsonl"
NAMES = sorted(path.name.removesuffix(SUFFIX) for path in FOLDER.glob(f"*{SUFFIX}"))

pytestmark = pytest.mark.usefixtures("shared")


def lines_of(text):
    return [line + "\n" for line in text.split("\n")[:-1]]


def without_meta(line):
    row = json.loads(line)
    meta = json.dumps({name: row[name] for name in META_COLUMNS}, ensure_ascii=False, separators=(",", ":"))
    assert line.startswith(meta[:-1] + ",")
    return "{" + line[len(meta) :]


def test_there_are_tables_to_read():
    assert NAMES


@pytest.mark.parametrize("name", NAMES)
def test_snapshot_is_the_expected_file(hoodlet, table, name):
    unzip(name, table)
    key_field = properties(table).get("hoodie.table.recordkey.fields")

    def key_then_line(line):
        row = json.loads(line)
        return (row["_hoodie_record_key"] or str(row[key_field])).encode(), without_meta(line).encode()

    with_meta = sorted(lines_of(hoodlet.run("read", table, "--meta").stdout), key=key_then_line)
    plain = lines_of(hoodlet.run("read", table).stdout)

    expected = lines_of((FOLDER / f"{name}{SUFFIX}").read_bytes().decode())
    assert [without_meta(line) for line in with_meta] == expected
    assert sorted(plain) == sorted(expected)
