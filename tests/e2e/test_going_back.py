"""Time travel after a clean, savepoints, rollback and restore."""

import pytest

from harness.streaming import TABLE_FLAGS, rows
from harness.table_files import data_files, fingerprint

SCHEMA = ("--schema", "id string, ts long, v string, _hoodie_is_deleted boolean")
BATCHES = [rows("a/1/x b/1/x"), rows("a/2/y"), [{"id": "b", "ts": 3, "_hoodie_is_deleted": True}, *rows("c/3/z")]]
KINDS = [("cow", 5), ("mor", 6), ("cow", 8), ("mor", 9)]


def read(hoodlet, table, *flags):
    return hoodlet.read(table, "--columns", "id,ts,v", *flags)


def write_history(hoodlet, table, table_type="cow", version=9):
    for batch in BATCHES:
        hoodlet.write(table, batch, *TABLE_FLAGS, *SCHEMA, "--type", table_type, "--table-version", version)
    return hoodlet.commits(table)


def clean_to_one_commit(hoodlet, table):
    hoodlet.run("compact", table)
    hoodlet.write(table, rows("c/3/z"))
    hoodlet.run("clean", table, "-o", "hoodie.cleaner.commits.retained=1")
    return hoodlet.commits(table)[-1]


def refusal(hoodlet, table, command, *arguments):
    before = fingerprint(table)
    error = hoodlet.run(command, table, *arguments, status=1).stderr
    assert fingerprint(table) == before
    return error


@pytest.mark.parametrize(("table_type", "version"), KINDS)
def test_the_past_can_be_read_until_it_is_cleaned(hoodlet, table, table_type, version):
    first, second, _ = write_history(hoodlet, table, table_type, version)
    hoodlet.run("compact", table)
    assert read(hoodlet, table, "--as-of", first) == rows("a/1/x b/1/x")
    assert read(hoodlet, table, "--begin", first, "--end", second) == rows("a/2/y")
    assert read(hoodlet, table, "--begin", first) == rows("a/2/y c/3/z")

    newest = clean_to_one_commit(hoodlet, table)
    refused = hoodlet.run("read", table, "--as-of", first, status=1)
    assert refused.stdout == ""
    assert f"the earliest instant that can still be read is {newest}" in refused.stderr
    assert read(hoodlet, table, "--as-of", newest) == rows("a/2/y c/3/z")
    for command in ("restore", "savepoint"):
        error = refusal(hoodlet, table, command, first)
        assert f"{first}: files that it needs have been cleaned; the commits that would work are: {newest}\n" in error


@pytest.mark.parametrize(("table_type", "version"), KINDS)
def test_a_restore_takes_the_offsets_back_with_the_rows(hoodlet, table, kafka, topic, stream_of, table_type, version):
    stream = stream_of("--topic", topic, *SCHEMA, "--type", table_type, "--table-version", version, "--group", "")
    for batch in BATCHES:
        kafka.produce(topic, batch)
        stream.catch_up()
    first, second, _ = hoodlet.commits(table)
    saved_files = {path for path in data_files(table) if path.endswith(f"{first}.parquet")}
    assert hoodlet.run("savepoint", table, first).stdout == f"saved {first}\n"
    newest = clean_to_one_commit(hoodlet, table)
    if table_type == "cow":  # Otherwise its log is in the saved slice, and nothing was cleaned.
        assert f"the commits that would work are: {first}, {newest}\n" in refusal(hoodlet, table, "restore", second)

    hoodlet.run("restore", table, first)
    assert read(hoodlet, table) == rows("a/1/x b/1/x")
    assert (hoodlet.commits(table), data_files(table)) == ([first], saved_files)
    assert f"{topic},0:2" in hoodlet.run("describe", table, "--output", "jsonl").stdout

    stream.catch_up()
    assert read(hoodlet, table) == rows("a/2/y c/3/z")


def test_a_savepoint_holds_files_and_instants_until_it_is_deleted(hoodlet, table):
    *_, saved = write_history(hoodlet, table)
    assert hoodlet.run("savepoint", table, "--comment", "before the backfill").stdout == f"saved {saved}\n"
    [listed] = hoodlet.jsonl("savepoint", table, "--list")
    assert (listed["instant"], listed["files"], listed["comment"]) == (saved, 1, "before the backfill")
    for ts in range(4, 9):
        hoodlet.write(table, rows(f"a/{ts}/y"), "--retain-commits", 1, "--keep-max-commits", 3)
    assert read(hoodlet, table, "--as-of", saved) == rows("a/2/y c/3/z")
    assert (len(data_files(table)), hoodlet.commits(table)[0]) == (3, saved)
    assert f"it has {saved}" in refusal(hoodlet, table, "savepoint", "20200101000000000", "--delete")

    hoodlet.run("savepoint", table, saved, "--delete")
    hoodlet.write(table, rows("a/9/y"))
    assert hoodlet.jsonl("savepoint", table, "--list") == []
    assert (len(data_files(table)), len(hoodlet.commits(table))) == (2, 2)


@pytest.mark.parametrize(("table_type", "version"), KINDS)
def test_rollback_undoes_the_newest_commit_and_the_services_after_it(hoodlet, table, table_type, version):
    first, second, third = write_history(hoodlet, table, table_type, version)
    hoodlet.run("compact", table)
    assert f"the commit that can be rolled back is {third}" in refusal(hoodlet, table, "rollback", second)
    assert f"the commit that can be rolled back is {third}" in refusal(hoodlet, table, "rollback", "20200101000000")
    for instant, left in [(third, "a/2/y b/1/x"), (second, "a/1/x b/1/x"), (first, "")]:
        hoodlet.run("rollback", table, instant)
        assert hoodlet.read(table) == [row | {"_hoodie_is_deleted": None} for row in rows(left)]
    assert data_files(table) == set()
    hoodlet.write(table, rows("d/1/x"))
    assert [row["id"] for row in hoodlet.read(table)] == ["d"]


def test_an_unfinished_write_can_be_rolled_back_by_name(hoodlet, table):
    *_, third = write_history(hoodlet, table)
    [completed] = table.glob(f".hoodie/timeline/{third}_*")
    completed.unlink()
    assert hoodlet.run("rollback", table, third).stdout == f"rolled back {third}\n"
    assert list(table.rglob(f"*{third}*")) == []


def test_what_cannot_be_carried_through_is_refused(hoodlet, table):
    first, second, third = write_history(hoodlet, table)
    hoodlet.run("savepoint", table, third)
    assert f"would undo the savepoint {third}" in refusal(hoodlet, table, "restore", second)
    assert f"would undo the savepoint {third}" in refusal(hoodlet, table, "rollback", third)
    assert f"{first}, {second}, {third}" in refusal(hoodlet, table, "restore", "20200101000000000")
    assert "is not an instant" in hoodlet.run("restore", table, "yesterday", status=2).stderr

    hoodlet.run("savepoint", table, third, "--delete")
    [lost] = table.glob(f"*{first}.parquet")
    lost.unlink()
    assert f"{lost.name} is missing" in refusal(hoodlet, table, "restore", first)


def test_a_restore_brings_back_replaced_files_and_the_old_schema(hoodlet, table):
    hoodlet.write(table, rows("a/1/x"), *TABLE_FLAGS)
    [first] = hoodlet.commits(table)
    hoodlet.write(table, [{"id": "b", "ts": 2, "note": "new"}], "--evolve", "--op", "insert_overwrite_table")
    assert hoodlet.run("restore", table, first).stdout == f"restored to {first}, undoing 1 commit\n"
    hoodlet.write(table, rows("c/3/z"))
    assert hoodlet.read(table) == rows("a/1/x c/3/z")
