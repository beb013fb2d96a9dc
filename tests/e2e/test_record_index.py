"""`--index record` keeps keys unique across the table, and reads only the file groups that rows change."""

import shutil

import pytest

from harness.planning import USED, spoil_groups_without

FLAGS = (
    *("--key", "id", "--order-by", "ts", "--partition-by", "part", "-o", "hoodie.parquet.small.file.limit=0"),
    *("--schema", "id string, ts long, part string, _hoodie_is_deleted boolean"),
)


def row(key, ts, part=None, deleted=False):
    return {"id": key, "ts": ts, "part": part or key[0], "_hoodie_is_deleted": deleted}


def places(hoodlet, table, condition="true"):
    found = hoodlet.sql(f"from t where {condition} order by id, part, ts", *USED, t=table)
    return [(each["id"], each["ts"], each["part"]) for each in found]


@pytest.mark.parametrize(
    ("table_type", "version", "spelling"), [("cow", 6, "RECORD_INDEX"), ("mor", 9, "GLOBAL_RECORD_LEVEL_INDEX")]
)
def test_only_the_groups_that_rows_change_are_read(hoodlet, table, table_type, version, spelling):
    flags = (*FLAGS, "--type", table_type, "--table-version", version, "-o", f"hoodie.index.type={spelling}")
    hoodlet.write(table, [row(key, 5) for key in ("a1", "a2", "b1", "c1", "d1")], *flags)
    held = spoil_groups_without(hoodlet, table, "part in ('a', 'b')")
    assert len(held) == 2
    hoodlet.write(table, [row("a1", 6), row("a2", 4), row("b1", 6, "c"), row("d2", 1)])
    for path, content in held.items():
        path.write_bytes(content)
    expected = [("a1", 6, "a"), ("a2", 5, "a"), ("b1", 6, "c"), ("c1", 5, "c"), ("d1", 5, "d"), ("d2", 1, "d")]
    assert places(hoodlet, table) == expected
    assert places(hoodlet, table, "id in ('b1', 'd2')") == [expected[2], expected[5]]
    assert hoodlet.jsonl("verify", table) == []


def test_a_delete_that_is_still_in_a_log_outranks_an_older_row(hoodlet, table):
    hoodlet.write(table, [row("a1", 1), row("a2", 1), row("b1", 1)], *FLAGS, "--type", "mor", "--index", "record")
    hoodlet.write(table, [row("a1", 5, deleted=True), row("a2", 5, deleted=True)])
    hoodlet.write(table, [row("a1", 4), row("a2", 6)])
    assert places(hoodlet, table, "id in ('a1', 'a2')") == [("a2", 6, "a")]
    assert len(hoodlet.jsonl("files", table)) == 2


def test_a_damaged_record_index_makes_no_duplicate(hoodlet, table):
    hoodlet.write(table, [row("a1", 1), row("b1", 1)], *FLAGS, "--index", "record")
    shutil.rmtree(table / ".hoodie/metadata/record_index")
    hoodlet.write(table, [row("a1", 2, "b")])
    assert places(hoodlet, table) == [("a1", 2, "b"), ("b1", 1, "b")]


@pytest.mark.parametrize("commits", [1, 2])
def test_a_key_that_is_inserted_twice_is_found_twice(hoodlet, table, commits):
    flags = (*FLAGS, "--index", "record", "--op", "insert", "-o", "hoodie.metadata.compact.max.delta.commits=1")
    rows = [row("k", 1, "a"), row("k", 2, "b")]
    for batch in [rows] if commits == 1 else [rows[:1], rows[1:]]:
        hoodlet.write(table, batch, *flags)
    for key in ("c1", "c2"):
        hoodlet.write(table, [row(key, 1)], *flags)
    assert places(hoodlet, table, "id = 'k'") == [("k", 1, "a"), ("k", 2, "b")]
    hoodlet.write(table, [row("k", 3, "c")], "--op", "upsert")
    assert places(hoodlet, table, "id = 'k'") == [("k", 3, "c")]


def test_inserts_of_new_keys_leave_the_index_in_use(hoodlet, table):
    for key in ("a1", "b1"):
        hoodlet.write(table, [row(key, 1)], *FLAGS, "--index", "record", "--op", "insert")
    assert spoil_groups_without(hoodlet, table, "id = 'b1'")
    assert places(hoodlet, table, "id = 'b1'") == [("b1", 1, "b")]


def test_hudis_record_level_index_keeps_keys_unique_only_within_a_partition(hoodlet, table):
    hoodlet.write(table, [row("k", 1, "a"), row("k", 2, "b")], *FLAGS, "-o", "hoodie.index.type=RECORD_LEVEL_INDEX")
    assert places(hoodlet, table) == [("k", 1, "a"), ("k", 2, "b")]
