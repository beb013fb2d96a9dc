"""Each --op and --mode, and settings that go neither with each other nor with the table."""

import pytest

from harness.rows import sorted_rows, to_jsonl
from harness.streaming import TABLE_FLAGS, rows

PARTITIONED = (*TABLE_FLAGS, "--partition-by", "v")
both_types = pytest.mark.parametrize("table_type", ["cow", "mor"])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "lock" not in path.name}


@both_types
@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        ("upsert", "a/5/north b/5/north c/5/south d/2/north"),
        ("update", "a/1/north b/5/north c/5/south d/2/north"),
        ("insert", "a/5/north b/5/north c/5/south a/1/north d/1/north d/2/north"),
        ("insert --drop-duplicates", "a/5/north b/5/north c/5/south d/2/north"),
        ("insert -o hoodie.datasource.insert.dup.policy=drop", "a/5/north b/5/north c/5/south d/2/north"),
        ("bulk_insert", "a/5/north b/5/north c/5/south a/1/north d/1/north d/2/north"),
        ("delete", "b/5/north c/5/south"),
        ("insert_overwrite", "c/5/south a/1/north d/1/north d/2/north"),
        ("insert_overwrite_table", "a/1/north d/1/north d/2/north"),
        ("delete_partition", "c/5/south"),
    ],
)
def test_an_operation_is_one_commit_and_is_not_remembered(hoodlet, table, table_type, operation, expected):
    before = rows("a/5/north b/5/north c/5/south")
    hoodlet.write(table, before, *PARTITIONED, "--type", table_type)
    hoodlet.write(table, rows("a/1/north d/1/north d/2/north"), "--op", *operation.split())
    assert hoodlet.read(table) == sorted_rows(rows(expected))
    first, _ = hoodlet.commits(table)
    assert hoodlet.read(table, "--as-of", first) == before

    hoodlet.write(table, rows("a/9/north d/9/north"))
    assert [row for row in hoodlet.read(table) if row["id"] in "ad"] == rows("a/9/north d/9/north")


def test_partitions_to_delete_may_be_listed(hoodlet, table):
    hoodlet.write(table, rows("a/1/north b/1/northeast c/1/south d/1/west"), *PARTITIONED)
    result = hoodlet.run("write", table, "--op", "delete_partition", "--partitions", "north*,west,nowhere")
    assert "the table has no partition 'nowhere'" in result.stderr
    assert hoodlet.read(table) == rows("c/1/south")


def test_a_delete_without_its_partition_needs_a_global_index(hoodlet):
    for index in ("simple", "global_simple"):
        hoodlet.write(index, rows("a/1/north b/1/north"), *PARTITIONED, "--index", index)
    assert "warning: nothing was deleted" in hoodlet.write("simple", [{"id": "a"}], "--op", "delete").stderr
    assert "warning" not in hoodlet.write("global_simple", [{"id": "a"}], "--op", "delete").stderr
    assert hoodlet.read("global_simple") == rows("b/1/north")


def test_an_insert_says_that_it_leaves_deletes_out(hoodlet, table):
    batch = [{"id": "a", "_hoodie_is_deleted": False}, {"id": "a", "_hoodie_is_deleted": True}]
    assert "an insert deletes nothing" in hoodlet.write(table, batch, "--key", "id", "--op", "insert").stderr
    assert hoodlet.read(table) == batch[:1]


def test_overwrite_starts_afresh_but_only_once_the_input_is_good(hoodlet, table):
    hoodlet.write(table, rows("a/1/north"), *PARTITIONED)
    before = contents(table)
    hoodlet.run("write", table, "-", "--mode", "overwrite", stdin='{"id":"b","ts":1,"v":"x"}\n{"id":', status=1)
    assert contents(table) == before

    hoodlet.write(table, [{"id": 1, "ts": 1, "v": "south", "n": 2}], "--mode", "overwrite", "--type", "mor")
    assert hoodlet.read(table) == [{"id": 1, "ts": 1, "v": "south", "n": 2}]
    assert [entry["action"] for entry in hoodlet.timeline(table)] == ["deltacommit"]
    assert sorted(path.name for path in table.iterdir()) == [".hoodie", "south"]


def test_overwrite_spares_a_folder_that_is_no_table(hoodlet, table):
    table.mkdir()
    (table / "thesis.txt").write_text("the only copy")
    result = hoodlet.run("write", table, "-", "--mode", "overwrite", stdin='{"id":1}', status=2)
    assert "thesis.txt" in result.stderr
    assert contents(table) == {table / "thesis.txt": b"the only copy"}


def test_a_setting_that_conflicts_with_the_table_names_both_sides_and_changes_nothing(hoodlet, table):
    hoodlet.write(table, rows("a/1/x"), *PARTITIONED, "--index", "bucket", "--buckets", 2)
    before = contents(table)
    conflicts = {
        "--type mor": "--type is 'mor', but the table {} has 'cow'",
        "--key ts": "--key is 'ts', but the table {} has 'id'",
        "--order-by v": "--order-by is 'v', but the table {} has 'ts'",
        "--partition-by ts": "--partition-by is 'ts', but the table {} has 'v'",
        "--partition-format yyyy": "--partition-format is 'yyyy', but the table {} has none",
        "--table-version 6": "--table-version is '6', but the table {} has '9'",
        "--index bloom": "--index is 'bloom', but the table {} has 'bucket'",
        "--buckets 3": "--buckets is '3', but the table {} has '2'",
        "--merge commit-time": "--merge is 'commit-time', but the table {} has 'event-time'",
        "--partial-updates": "--partial-updates is 'true', but the table {} has 'false'",
        "--hive-style": "--hive-style is 'true', but the table {} has 'false'",
        "-o hoodie.table.name=other": "hoodie.table.name is 'other', but the table {} has 'events'",
        "--schema id:string,ts:long,v:array<int> --evolve": "v is array<int> in the input, but string in the table",
        "--schema id:string,ts:double,v:string --evolve": "field ts is double in the input, but long in the table",
    }
    for flags, complaint in conflicts.items():
        result = hoodlet.run("write", table, "-", *flags.split(), stdin=to_jsonl(rows("a/2/x")), status=2)
        assert complaint.format(table) in result.stderr
    assert contents(table) == before


def test_settings_that_cannot_work_make_no_table(hoodlet, table):
    complaints = {
        "--key id --index hbase": "record index",
        "--key id --index bucket": "needs --buckets",
        "--key id --buckets 2": "needs --index bucket",
        "--key id,id": "names the field id twice",
        "--op upsert": "needs --key",
        "--key id --merge event-time": "needs --order-by",
        "--key id --remember-deletes 7d": "--order-by",
        "--key id --op upsert --drop-duplicates": "goes with --op insert",
        "--key id --order-by ts,v --table-version 8": "several need version 9",
        "--key id --partition-by v --index global_bloom --partial-updates": "another partition",
        "--key id --partition-format yyyy": "needs a time field",
        "--key id --op delete --mode overwrite": "would delete the whole table",
    }
    for flags, complaint in complaints.items():
        assert complaint in hoodlet.run("write", table, "-", *flags.split(), stdin='{"id":1,"ts":1}', status=2).stderr
    assert not table.exists()


@pytest.mark.parametrize(("version", "rewritten"), [(5, {"n", "s"}), (6, {"s"}), (8, set())])
@both_types
def test_evolution_rewrites_only_files_that_the_versions_hudi_could_not_read(
    hoodlet, table, table_type, version, rewritten
):
    flags = ("--key", "id", "--partition-by", "id", "--type", table_type, "--table-version", version)
    hoodlet.write(table, [{"id": "a", "n": 1, "s": [1]}], "--schema", "id string, n int, s array<int>", *flags)
    for field, value in {"note": "hi", "n": 2**40, "s": [2**40]}.items():
        before = set((table / "a").glob("*.parquet"))
        hoodlet.write(table, [{"id": "b", field: value}], "--evolve", "--op", "insert")
        assert (set((table / "a").glob("*.parquet")) != before) == (field in rewritten), field
    assert hoodlet.read(table)[0] == {"id": "a", "n": 1, "s": [1], "note": None}
    assert len(hoodlet.read(table)) == 4
