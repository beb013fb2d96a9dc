"""A query for a few keys skips the rest, and finds what a whole scan finds."""

import pytest

from harness.java_tables import unzip
from harness.rows import parse_jsonl, sorted_rows

FLAGS = ("--key", "id", "--order-by", "ts", "--type", "mor", "-o", "hoodie.parquet.small.file.limit=0")


def rows_of(keys, ts):
    return [{"id": f"k{key}", "ts": ts, "_hoodie_is_deleted": False} for key in keys]


@pytest.mark.parametrize("generator", ["NonpartitionedKeyGenerator", "ComplexKeyGenerator"])
def test_each_version_of_a_key_is_found_however_it_is_spelt(hoodlet, table, generator):
    spelling = ("-o", f"hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.{generator}")
    hoodlet.write(table, rows_of(range(0, 40, 2), 5), *FLAGS, *spelling, "--index", "bucket", "--buckets", 2)
    hoodlet.run("compact", table)
    hoodlet.write(table, [*rows_of([2, 3], 6), *rows_of([4], 1), {"id": "k6", "ts": 9, "_hoodie_is_deleted": True}])
    found = hoodlet.sql("select id, ts from t where id in ('k0', 'k1', 'k2', 'k3', 'k4', 'k6') order by id", t=table)
    assert [(row["id"], row["ts"]) for row in found] == [("k0", 5), ("k2", 6), ("k3", 6), ("k4", 5)]


def test_only_the_wanted_key_leaves_the_scan(hoodlet, table):
    for ts in (1, 2):
        hoodlet.write(table, rows_of(range(70), ts), *FLAGS)
    plan = [row["plan"].strip("│ ") for row in hoodlet.sql("explain analyze from t where id = 'k7'", t=table)]
    assert "1 row" in plan
    assert "70 rows" not in plan


@pytest.mark.parametrize("table_type", ["cow", "mor"])
def test_rare_values_are_found_anywhere_in_a_large_file(hoodlet, table, table_type):
    rare = {0: "a", 30000: "b", 30001: "b", 9000: "c", 41000: "c", 59999: "d"}
    rows = [{"id": f"{key:040}", "ts": 1, "tag": rare.get(key, "z")} for key in range(60000)]
    hoodlet.write(table, rows, *FLAGS[:4], "--type", table_type, *FLAGS[6:])
    hoodlet.write(table, [rows[30001] | {"ts": 2, "tag": "z"}])
    script = "".join(
        f"select '{tag}' as tag, list(id::int order by id) as ids from t where tag = '{tag}';" for tag in "abcd"
    )
    found = parse_jsonl(hoodlet.run("sql", "-t", f"t={table}", stdin=script).stdout)
    assert {row["tag"]: row["ids"] for row in found} == {"a": [0], "b": [30000], "c": [9000, 41000], "d": [59999]}


def test_keys_are_found_by_the_filters_that_java_wrote(hoodlet, shared, tmp_path):
    names = [path.name.removesuffix(".expected.jsonl") for path in (shared / "tables").glob("*.expected.jsonl")]
    bindings = [word for name in names for word in ("-t", f"{name}={unzip(name, tmp_path / name)}")]

    def run(conditions):
        script = "".join(
            f"select '{name}' as name, _hoodie_record_key as key, _hoodie_commit_seqno from {name} where {condition};\n"
            for name, condition in conditions
        )
        return parse_jsonl(hoodlet.run("sql", *bindings, stdin=script).stdout)

    rows = run((name, "length(_hoodie_record_key) > 0") for name in names)
    keys = {name: sorted({row["key"] for row in rows if row["name"] == name}) for name in names}
    chosen = {(name, key) for name in names for key in keys[name][:: len(keys[name]) // 4 + 1]}
    assert len(chosen) > len(names)
    found = run((name, "_hoodie_record_key = '{}'".format(key.replace("'", "''"))) for name, key in chosen)
    assert sorted_rows(found) == sorted_rows(row for row in rows if (row["name"], row["key"]) in chosen)
