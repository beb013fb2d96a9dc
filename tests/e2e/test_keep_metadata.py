"""Keeping the metadata table without Java. `verify` compares each index with the table's files."""

import math
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.java_tables import properties
from harness.metadata_table import (
    COLUMN_STATS,
    COMPACT_EVERY,
    ENABLE,
    RECORD_INDEX,
    completed,
    folder_of,
    has_archive,
    indexes,
    pending,
)
from harness.model import DELETED, History
from harness.rows import to_jsonl
from harness.steps import kill_at_each_step

SCHEMA = f"id string, ts long, region string, fare double, {DELETED} boolean"
SHAPE = ("--key", "id", "--order-by", "ts", "--partition-by", "region", "--schema", SCHEMA)
EVERY_INDEX = (*COLUMN_STATS, *RECORD_INDEX)
HURRIED = ("--retain-commits", 1, "-o", "hoodie.keep.min.commits=2", "-o", "hoodie.keep.max.commits=3")
ALL = {"files", "column_stats", "partition_stats", "record_index"}


def compact_every(count):
    return ("-o", f"{COMPACT_EVERY}={count}")


def shape(version, kind):
    unpadded = ("--small-file-limit", 0) if kind == "mor" else ()  # Or no log would be written.
    return (*SHAPE, "--table-version", version, "--type", kind, *unpadded)


def new_history():
    return History(7, lambda source: {"fare": source.choice([None, source.random()])}, ["north", "south"])


def row(key, ts=1, region="north", fare=None):
    return {"id": key, "ts": ts, "region": region, "fare": fare, DELETED: False}


def write(hoodlet, table, rows, *flags):
    assert "built again" not in hoodlet.write(table, rows, *flags).stderr


def assert_true(hoodlet, table, expected):
    assert "not checked" not in hoodlet.run("verify", table).stderr
    assert hoodlet.read(table, *ENABLE) == expected


@pytest.mark.parametrize(("version", "kind"), [(5, "mor"), (6, "cow"), (8, "cow"), (9, "mor")])
def test_every_index_stays_true_while_both_timelines_are_looked_after(hoodlet, table, version, kind):
    history = new_history()
    flags = (*shape(version, kind), *EVERY_INDEX, *HURRIED, *compact_every(3), "--compact-every", 2)
    metadata = folder_of(table)
    for number in range(8):
        write(hoodlet, table, history.next_batch(), *(() if number else flags))
        assert_true(hoodlet, table, history.model.rows())
        # Hudi 0.x believes a block only while its instant is active in the table.
        newest = max(completed(metadata, "commit"), default="1")
        assert {time for time in completed(metadata, "deltacommit") if time > newest} <= completed(table)
    assert indexes(table) == ALL - {5: {"partition_stats", "record_index"}, 6: {"partition_stats"}}.get(version, set())
    assert has_archive(table)
    assert has_archive(metadata)
    assert len(list(metadata.glob("files/*.hfile"))) == 2


@pytest.mark.parametrize(("version", "kind"), [(6, "mor"), (9, "cow")])
def test_every_operation_keeps_it_true(hoodlet, table, version, kind):
    def step(rows, *flags, keys):
        write(hoodlet, table, rows, *flags)
        hoodlet.run("verify", table)
        assert [found["id"] for found in hoodlet.read(table, *ENABLE)] == list(keys)

    step([row("a"), row("b", region="south")], *shape(version, kind), *EVERY_INDEX, keys="ab")
    step([row("d"), row("c")], "--op", "bulk_insert", "--sort-by", "id", keys="abcd")
    step([row("a", 2)], "--op", "delete", keys="bcd")
    step([row("a", 0, fare=-1.0)], keys="abcd")
    hoodlet.run("cluster", table)
    hoodlet.sql("update t set fare = 7 where id = 'c'", t=table)
    step([row("c", 3), row("e")], "--op", "insert_overwrite", keys="bce")
    step([], "--op", "delete_partition", "--partitions", "south", keys="ce")
    step([row("f", region="east")], "--op", "insert_overwrite_table", keys="f")


def test_a_key_that_moves_is_found_in_its_new_partition(hoodlet, table):
    write(hoodlet, table, [row("a"), row("b")], *shape(9, "mor"), "--index", "record")
    write(hoodlet, table, [row("a", 2, "south")])
    assert indexes(table) == {"files", "record_index"}
    assert_true(hoodlet, table, [row("a", 2, "south"), row("b")])


@pytest.mark.parametrize("version", [6, 9])
def test_it_is_built_for_an_existing_table_and_grows_by_request(hoodlet, table, version):
    history = new_history()
    for _ in range(3):
        write(hoodlet, table, history.next_batch(), *shape(version, "mor"))
    assert not folder_of(table).exists()
    hoodlet.run("clean", table, *ENABLE)
    assert indexes(table) == {"files"}
    assert_true(hoodlet, table, history.model.rows())

    write(hoodlet, table, history.next_batch(), *EVERY_INDEX)
    assert indexes(table) >= ALL - {"partition_stats"}
    assert_true(hoodlet, table, history.model.rows())

    off = ("-o", "hoodie.metadata.record.index.enable=false")
    assert "kept all the same" in hoodlet.write(table, history.next_batch(), *off).stderr
    write(hoodlet, table, history.next_batch(), *off, "--drop-metadata-indexes")
    assert "record_index" not in indexes(table)
    assert_true(hoodlet, table, history.model.rows())


@pytest.mark.parametrize("lost", ["", "column_stats", "files/.*_2*.log.*"])
def test_one_that_has_lost_files_is_built_again(hoodlet, table, lost):
    write(hoodlet, table, [row("a")], *SHAPE, *COLUMN_STATS)
    for path in folder_of(table).glob(lost) if lost else [folder_of(table)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert "built again" in hoodlet.write(table, [row("b")]).stderr
    assert indexes(table) == ALL - {"record_index"}
    assert_true(hoodlet, table, [row("a"), row("b")])


@pytest.mark.parametrize("kind", ["cow", "mor"])
def test_bounds_hold_values_that_a_footer_leaves_out(hoodlet, table, kind):
    long = "é" * 3000
    write(hoodlet, table, [row("a", fare=1.0), row(long + "z")], *shape(9, kind), *COLUMN_STATS)
    write(hoodlet, table, [row("a", 2, fare="NaN"), row(long + "z", 2, fare=-2.0)])
    hoodlet.run("verify", table)
    [found] = hoodlet.sql("select fare from t where fare > 5", *ENABLE, t=table)
    assert math.isnan(float(found["fare"]))
    assert hoodlet.sql(f"select ts from t where id > '{long}y'", *ENABLE, t=table) == [{"ts": 2}]


def test_statistics_follow_new_and_widened_columns_unless_they_were_chosen(hoodlet, tmp_path):
    def defined(table):
        return (table / properties(table)["hoodie.table.index.defs.path"]).read_text()

    listed = ("-o", "hoodie.metadata.index.column.stats.column.list=n")
    for table, flags in ((tmp_path / "default", ()), (tmp_path / "chosen", listed)):
        schema = ("--schema", "id string, region string, n int")
        first = {"id": "a", "region": "x", "n": -5}
        write(hoodlet, table, [first], "--key", "id", "--partition-by", "region", *schema, *COLUMN_STATS, *flags)
        second = {"id": "b", "region": "x", "n": 2**40, "more": "m"}
        write(hoodlet, table, [second], "--schema", "id string, region string, n long, more string", "--evolve")
        assert ('"more"' in defined(table)) == (not flags)
        assert_true(hoodlet, table, [first | {"more": None}, second])


def test_the_record_index_is_refused_where_it_cannot_be(hoodlet, table):
    def refusal(*flags):
        return hoodlet.run(
            "write", table, "-", *flags, "--index", "record", stdin=to_jsonl([row("a")]), status=2
        ).stderr

    assert "version 6" in refusal(*shape(5, "cow"))
    assert "hoodie.metadata.enable=false" in refusal(*SHAPE, "-o", "hoodie.metadata.enable=false")
    assert not table.exists()


@pytest.mark.parametrize("version", [6, 9])
def test_going_back_takes_it_along(hoodlet, table, version):
    write(hoodlet, table, [row("a"), row("b")], *shape(version, "mor"), *EVERY_INDEX, *compact_every(2))
    saved = hoodlet.commits(table)[-1]
    hoodlet.run("savepoint", table, saved)
    for ts in range(2, 7):
        write(hoodlet, table, [row("a", ts), row(f"new{ts}", region="south")])
    had = indexes(table)
    # The first lies in logs, and the later ones have been compacted.
    for left in (3, 2, 1):
        said = hoodlet.run("rollback", table, hoodlet.commits(table)[-1]).stderr
        kept = [row(f"new{ts}", region="south") for ts in range(2, left + 3)]
        assert_true(hoodlet, table, [row("a", left + 2), row("b"), *kept])
        assert ("building" in said) == (left < 3)
    hoodlet.run("restore", table, saved)
    assert indexes(table) == had
    assert_true(hoodlet, table, [row("a"), row("b")])


def test_writers_that_run_together_share_it(hoodlet, table):
    write(hoodlet, table, [row("first")], *SHAPE, *EVERY_INDEX, *compact_every(2))
    batches = [[row(f"k{number}", region=f"r{number % 3}")] for number in range(9)]
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda batch: write(hoodlet, table, batch), batches))
    assert_true(hoodlet, table, [row("first"), *(batch[0] for batch in batches)])


def test_a_running_stream_keeps_one_that_another_writer_builds(hoodlet, kafka, topic, stream_of, table):
    stream = stream_of("--topic", topic, "--trigger", "50ms")
    rows = [{"id": key, "ts": 1, "v": "x"} for key in "abc"]
    kafka.produce(topic, rows[:1])
    running = stream.start()
    running.wait_until(lambda: completed(table), "the first commit")
    write(hoodlet, table, rows[1:2], *EVERY_INDEX)
    kafka.produce(topic, rows[2:])
    running.wait_until(lambda: hoodlet.read(table, "-o", "hoodie.metadata.enable=false") == rows, "the last commit")
    assert running.terminate() == 0
    assert completed(folder_of(table), "deltacommit") > {max(completed(table, "commit"))}
    assert_true(hoodlet, table, rows)


@pytest.mark.soak
def test_it_is_kept_on_remote_storage(hoodlet, store):
    table = store.new_table()
    history = new_history()
    for _ in range(4):
        write(hoodlet, table, history.next_batch(), *shape(9, "mor"), *EVERY_INDEX, *HURRIED, *compact_every(2))
    assert_true(hoodlet, table, history.model.rows())


def every_step(*cases):
    return [pytest.param(*case, 1, marks=pytest.mark.soak) for case in cases]


@pytest.mark.parametrize(("version", "kind", "stride"), [(6, "mor", 11), *every_step((6, "mor"), (9, "cow"))])
def test_a_write_that_is_killed_at_any_step_heals(hoodlet, killer, table, version, kind, stride):
    history = new_history()
    for _ in range(4):
        write(hoodlet, table, history.next_batch(), *shape(version, kind), *EVERY_INDEX, *HURRIED, *compact_every(1))
    before = history.model.rows()
    batch = history.next_batch(late_rows=False)
    between = 0
    for _ in kill_at_each_step(hoodlet, killer, table, "write", table, "-", stdin=to_jsonl(batch), stride=stride):
        between += bool(pending(table) & (completed(folder_of(table)) | pending(folder_of(table))))
        assert hoodlet.read(table, *ENABLE) in (before, history.model.rows())
        write(hoodlet, table, batch)
        assert not pending(folder_of(table))
        assert_true(hoodlet, table, history.model.rows())
    assert between


@pytest.mark.parametrize(
    ("version", "command", "stride"),
    [
        (9, "compact", 13),
        (6, "rollback", 13),
        *every_step((9, "compact"), (6, "rollback"), (9, "restore"), (6, "clean")),
    ],
)
def test_upkeep_that_is_killed_at_any_step_heals(hoodlet, killer, table, version, command, stride):
    history = new_history()
    # Only the clean builds the metadata table.
    write(hoodlet, table, history.next_batch(), *shape(version, "mor"), *(() if command == "clean" else EVERY_INDEX))
    first = history.model.rows()
    hoodlet.run("savepoint", table, hoodlet.commits(table)[0])
    write(hoodlet, table, history.next_batch())
    operands = {"rollback": hoodlet.commits(table)[1:], "restore": hoodlet.commits(table)[:1], "clean": EVERY_INDEX}
    arguments = (command, table, *operands.get(command, ()))
    for _ in kill_at_each_step(hoodlet, killer, table, *arguments, stride=stride):
        hoodlet.run(*arguments)
        assert indexes(table) >= ALL - {"partition_stats"}
        assert_true(hoodlet, table, first if command in ("rollback", "restore") else history.model.rows())
