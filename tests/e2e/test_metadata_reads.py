"""Scans that are planned from the metadata table skip what they can, and give the rows that a listing gives."""

import shutil
from itertools import combinations

import pytest

from harness.java_tables import properties, unzip
from harness.planning import (
    UNUSED,
    USED,
    assert_same_rows_as_listing,
    conditions_on_every_column,
    data_files,
    spoil_groups_without,
)
from harness.rows import parse_jsonl, sorted_rows

JAVA_TABLES = [
    "v8_mor_trips_8i3u1d",
    "v9_mor_evo_promotion",
    *(
        pytest.param(name, marks=pytest.mark.soak)
        for name in (
            "v6_cow_trips",
            "v9_cow_timebasedkeygen_epochmillis",
            "v9_cow_txns_nonpart_meta",
            "v9_mor_nonpartitioned_rollback",
            "v9_mor_txns_complex_meta",
            "v9_mor_txns_simple_overwrite",
        )
    ),
]


@pytest.mark.parametrize("name", JAVA_TABLES)
def test_javas_indexes_give_the_rows_of_a_listing(hoodlet, shared, table, name):
    unzip(name, table)
    assert "files" in properties(table)["hoodie.table.metadata.partitions"]
    assert_same_rows_as_listing(hoodlet, table, conditions_on_every_column(hoodlet, table))


def test_both_copies_of_a_key_that_java_inserted_twice_are_found(hoodlet, shared, table):
    unzip("v9_mor_nonpartitioned_rollback", table)
    assert len(hoodlet.sql("from t where _hoodie_record_key = 'TXN-002'", *USED, t=table)) == 2


@pytest.mark.parametrize(
    ("name", "condition"),
    [
        ("v8_mor_trips_8i3u1d", "uuid = 'e96c4396-3fad-413a-a942-4cb36106d721'"),
        ("v8_mor_trips_8i3u1d", "driver >= 'driver-S'"),
        ("v9_mor_txns_complex_meta", "txn_id in ('TXN-001', 'TXN-404')"),
        ("v9_cow_txns_simple_meta", "amount > 5000"),
    ],
)
def test_files_that_javas_indexes_rule_out_are_not_opened(hoodlet, shared, table, name, condition):
    unzip(name, table)
    statement = f"from t where {condition}"
    expected = hoodlet.sql(statement, *UNUSED, t=table)
    assert expected
    assert spoil_groups_without(hoodlet, table, condition)
    assert sorted_rows(hoodlet.sql(statement, *USED, t=table)) == sorted_rows(expected)
    hoodlet.run("sql", "-t", f"t={table}", statement, *UNUSED, status=1)


INDEXED = (
    *("--key", "id", "--order-by", "ts", "--partition-by", "part", "--index", "record"),
    *("-o", "hoodie.metadata.index.column.stats.enable=true", "-o", "hoodie.parquet.small.file.limit=0"),
)
# Column: its type, a low value, a high one, and a condition that only the high one meets.
TYPED = {
    "flag": ("boolean", False, True, "flag = 'true'"),
    "small": ("int", -5, 7, "small > 0"),
    "big": ("bigint", 2**53, 2**53 + 1, f"big = {2**53 + 1}"),
    "ratio": ("float", 0.25, 1.5, "ratio >= 1.5"),
    "amount": ("double", 0.1, "NaN", "amount > 0.1"),
    "price": ("decimal(9,2)", "-0.01", "1.28", "price in (1.28, 3)"),
    "note": ("string", "apple", "华东", "note > 'b'"),
    "day": ("date", "1969-12-31", "2024-02-29", "day > '1970-01-01'"),
    "moment": ("timestamp", "2024-03-01T00:00:00.000001Z", "2024-03-02T00:00:00Z", "moment > '2024-03-01 12:00:00Z'"),
    "gap": ("int", 1, None, "gap is null"),
}
TYPED_SCHEMA = ", ".join(["id string, ts long, part string", *(f"{name} {each[0]}" for name, each in TYPED.items())])


def typed(key, is_high, ts=1):
    return {"id": key, "ts": ts, "part": key[0], **{name: each[1 + is_high] for name, each in TYPED.items()}}


def ids_where(hoodlet, table, conditions):
    script = "".join(f"select list(id order by id) as ids from t where {each};\n" for each in conditions)
    result = hoodlet.run("sql", "-t", f"t={table}", *USED, stdin=script)
    assert result.stderr == ""
    return {each: row["ids"] for each, row in zip(conditions, parse_jsonl(result.stdout), strict=True)}


@pytest.mark.parametrize(("table_type", "version"), [("cow", 6), ("mor", 8), ("mor", 9)])
def test_every_type_skips_files_and_finds_what_a_log_changed(hoodlet, table, table_type, version):
    flags = (*INDEXED, "--schema", TYPED_SCHEMA, "--type", table_type, "--table-version", version)
    hoodlet.write(table, [typed("a1", False), typed("b1", False), typed("c1", False)], *flags)
    hoodlet.write(table, [typed("a2", True)])
    hoodlet.write(table, [typed("b1", True, ts=2), typed("c1", False, ts=2)])
    assert hoodlet.jsonl("verify", table) == []
    assert len(spoil_groups_without(hoodlet, table, "flag")) >= 3
    conditions = [*(each[3] for each in TYPED.values()), "id in ('a2', 'b1', 'b9')"]
    assert ids_where(hoodlet, table, conditions) == {each: ["a2", "b1"] for each in conditions}


def test_older_files_are_read_after_a_column_is_added_or_widened(hoodlet, table):
    schema = "id string, ts long, part string, n "
    hoodlet.write(table, [{"id": "a1", "ts": 1, "part": "a", "n": 5}], *INDEXED, "--schema", schema + "int")
    later = [{"id": key, "ts": 1, "part": key[0], "n": 2**40, "added": 1} for key in ("a2", "b1")]
    hoodlet.write(table, later, "--schema", schema + "bigint, added int", "--evolve")
    assert ids_where(hoodlet, table, ["n = 5", "added is null", "n > 5", "added = 1"]) == {
        "n = 5": ["a1"],
        "added is null": ["a1"],
        "n > 5": ["a2", "b1"],
        "added = 1": ["a2", "b1"],
    }


def plain(*keys, ts=1):
    return [{"id": key, "ts": ts, "part": key[0], "n": int(key[1:])} for key in keys]


def test_the_partitions_that_statistics_rule_out_need_no_statistics_of_files(hoodlet, table):
    hoodlet.write(table, plain("a1", "b2"), *INDEXED)
    shutil.rmtree(table / ".hoodie/metadata/column_stats")
    assert ids_where(hoodlet, table, ["n = 3"]) == {"n = 3": None}


def test_a_key_of_several_fields_is_looked_up(hoodlet, table):
    rows = [{"id": key, "n": n, "part": part} for key, n, part in [("a", 1, "p"), ("z", 9, "p"), ("m", 5, "q")]]
    hoodlet.write(table, rows, "--key", "id,n", "--partition-by", "part", "--index", "record")
    assert spoil_groups_without(hoodlet, table, "id = 'm'")
    assert ids_where(hoodlet, table, ["n in (4, 5) and id in ('m', 'a')"]).popitem()[1] == ["m"]


def flip_a_record(metadata):
    for path in metadata.glob("*/.*.log.*"):
        content = path.read_bytes()
        at = content.find(b"DATABLK*") + 45
        path.write_bytes(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])


DAMAGE = {
    "stale": lambda metadata: (shutil.rmtree(metadata), (metadata.parents[2] / "older").rename(metadata)),
    "lost log": lambda metadata: [
        max(metadata.glob(f"{index}/.*.log.*")).unlink() for index in ("files", "record_index")
    ],
    "flipped": flip_a_record,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_stale_or_damaged_metadata_table_is_named_and_not_believed(hoodlet, table, damage):
    hoodlet.write(table, plain("a1"), *INDEXED)
    shutil.copytree(table / ".hoodie/metadata", table.parent / "older")
    hoodlet.write(table, plain("a2", "b3"))
    DAMAGE[damage](table / ".hoodie/metadata")
    script = "select count(*) as n from t; select count(*) as n from t where id = 'b3';"
    for flags, warnings in [(USED, 2), (UNUSED, 0)]:
        result = hoodlet.run("sql", "-t", f"t={table}", *flags, stdin=script)
        assert parse_jsonl(result.stdout) == [{"n": 3}, {"n": 1}]
        assert result.stderr.count("metadata table cannot be used") == warnings
    findings = parse_jsonl(hoodlet.run("verify", table, status=1).stdout)
    assert {finding["check"] for finding in findings} == {"metadata-table"}
    shutil.rmtree(table / ".hoodie/metadata")
    assert ids_where(hoodlet, table, ["n = 3"]) == {"n = 3": ["b3"]}
    assert hoodlet.jsonl("verify", table) == []
    hoodlet.write(table, plain("a4"))
    assert hoodlet.jsonl("verify", table) == []
    assert ids_where(hoodlet, table, ["id = 'b3'"]) == {"id = 'b3'": ["b3"]}


def test_a_commit_that_only_the_metadata_table_has_completed_changes_nothing(hoodlet, table):
    hoodlet.write(table, plain("a1", "b2"), *INDEXED, "--type", "mor")
    hoodlet.write(table, [*plain("a3"), {"id": "b2", "ts": 2, "part": "c", "n": 9}])
    max((table / ".hoodie/timeline").glob("*_*.deltacommit")).unlink()
    conditions = ["id in ('a3', 'b2') and part = 'b'", "n > 1"]
    assert ids_where(hoodlet, table, conditions) == {each: ["b2"] for each in conditions}


def test_verify_finds_indexes_that_do_not_fit_the_rows(hoodlet, table):
    hoodlet.write(table, [row | {"part": "a"} for row in plain("a1")], *INDEXED, "--compression", "none")
    # Checksums make sizes differ by a byte or two, and a wrong size would be found first.
    twins = []
    for number in range(2, 30):
        hoodlet.write(table, plain(f"a{number}"))
        twins = [(a, b) for a, b in combinations(data_files(table), 2) if a.stat().st_size == b.stat().st_size]
        if twins:
            break
    first, second = twins[0]
    content = first.read_bytes()
    first.write_bytes(second.read_bytes())
    second.write_bytes(content)
    messages = [row["message"] for row in parse_jsonl(hoodlet.run("verify", table, status=1).stdout)]
    assert sum("column_stats of the column" in each for each in messages) == 2
    assert sum("the record index does not lead to every row" in each for each in messages) == 2


def test_a_small_local_table_is_listed(hoodlet, table):
    hoodlet.write(table, plain("a1", "b2"), *INDEXED)
    flip_a_record(table / ".hoodie/metadata")
    assert hoodlet.run("sql", "-t", f"t={table}", "from t where id = 'a1'").stderr == ""


def test_a_remote_query_lists_no_partition_and_reads_little_of_the_record_index(hoodlet, store, proxy_of):
    table = store.new_table()
    hoodlet.write(table, plain(*(f"{'abcd'[n % 4]}{n}" for n in range(60000))), *INDEXED)
    proxy = proxy_of(store)
    assert hoodlet.sql("select n from t where id = 'b30001'", t=table) == [{"n": 30001}]
    name = table.rpartition("/")[2]
    outside = [str(each) for each in proxy.requests if f"{name}/.hoodie" not in str(each)]
    assert outside
    assert all(f"{name}/b/" in each and ".parquet" in each for each in outside)
    assert sum(each.reply_bytes for each in proxy.requests if "/record-index-" in str(each)) < 600_000
