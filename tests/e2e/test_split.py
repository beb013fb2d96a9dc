"""One commit written by several processes: what hoodlet.spark does, without Spark."""

import json
import os
import pickle
import random
import subprocess
import sys

import pyarrow as pa
import pytest

import hoodlet as hl
from harness.process import ROOT, environment
from harness.registry import bare
from harness.streaming import commit_extras
from harness.table_files import committed_files, data_files, fingerprint, hidden_files
from hoodlet import _shuffle
from hoodlet._split import ANY_ROWS, NO_ROWS, ROUTED_ROWS, Batch, Split

SCHEMA = pa.schema({"id": pa.string(), "ts": pa.int64(), "city": pa.string(), "v": pa.int64()})
DDL = "id string, ts long, city string, v long"
KEYED = {"key": "id", "order_by": "ts", "partition_by": "city"}
BUCKETS = {**KEYED, "index": "bucket", "buckets": 4}
APPEND = {**KEYED, "op": "bulk_insert"}


def trips(keys, ts=1):
    return pa.Table.from_pylist([{"id": f"k{key}", "ts": ts, "city": f"c{key % 2}", "v": key} for key in keys], SCHEMA)


def ordered(rows):
    return sorted(rows.to_pylist(), key=repr)


def read(table, **options):
    return ordered(hl.Table(table, **options).to_arrow())


def divide(step, rows):
    """Each part's rows. Routed ones take the way that they take through Spark, from two tasks."""
    half = rows.num_rows // 2
    halves = [rows.slice(0, half), rows.slice(half)]
    if step.input != ROUTED_ROWS:
        return dict(enumerate(halves if step.input == ANY_ROWS else [None] * step.parts))
    slots = _shuffle.find_slots(step.parts)
    packed = [_shuffle.pack(step, slots, task, iter(halves[task].to_batches(7)), 100) for task in (1, 0)]
    pieces = pa.Table.from_batches([batch for task in packed for batch in task])
    pieces = pieces.sort_by([(name, "ascending") for name in ("part", "source", "number")])
    return {part: pa.Table.from_batches(batches) for part, batches in _shuffle.unpack(pieces.to_batches(11))}


def run(step, rows):
    return [step.write(part, own) for part, own in divide(step, rows).items()]


def write(table, rows, batch=None, **options):
    with Split(table, rows.schema, options, 3, batch) as split:
        while split.step:
            split.commit(run(split.step, rows))
        return split.result


def write_messages(table, values, **options):
    """They are offsets 10 and up of one partition."""
    count = len(values)
    places = {"topic": ["t"] * count, "partition": pa.array([3] * count, pa.int32()), "offset": range(10, 10 + count)}
    messages = pa.table({"value": pa.array(values, pa.binary()), **places})
    with Split(table, messages.schema, options, 3, messages=True) as split:
        with split.step.decode(messages.to_reader(2)) as batches:
            rows = pa.Table.from_batches(batches)
        while split.step:
            split.commit(run(split.step, rows))
        return split.result


def assert_tidy(table):
    assert data_files(table) == committed_files(table)
    assert not hidden_files(table)
    assert all(state == "completed" for state in hl.Table(table).timeline()["state"].to_pylist())
    assert hl.Table(table).verify().to_pylist() == []


def python(script, *arguments):
    """Another process, which gets `arguments` as `given`."""
    prelude = "import os, pickle, sys; given = pickle.load(sys.stdin.buffer)\n"
    command, env = [sys.executable, "-c", prelude + script], environment(PYTHONPATH=str(ROOT / "python"))
    return subprocess.run(command, input=pickle.dumps(arguments), stdout=subprocess.PIPE, env=env, check=True).stdout


@pytest.mark.parametrize(
    "layout",
    [
        {"type": "mor"},
        {"type": "cow", "partition_by": None},
        {"type": "mor", "table_version": 6},
        {"type": "mor", "key": "id,city"},
    ],
    ids=str,
)
def test_parts_write_what_one_process_would(tmp_path, layout):
    chance = random.Random(7)
    schema = SCHEMA.append(pa.field("_hoodie_is_deleted", pa.bool_()))
    options = {**BUCKETS, **layout, "compact_every": 2, "auto_clean": False}
    for _ in range(5):
        keys = chance.choices(range(60), k=100)
        rows = [[f"k{key}", chance.randrange(4), f"c{key % 2}", n, chance.random() < 0.2] for n, key in enumerate(keys)]
        batch = pa.table(list(zip(*rows, strict=True)), schema=schema)
        assert write(tmp_path / "split", batch, **options).records == 100
        hl.write(tmp_path / "whole", batch, **options)
        assert read(tmp_path / "split") == read(tmp_path / "whole") != []
    actions = [hl.Table(tmp_path / name).timeline()["action"].to_pylist() for name in ("split", "whole")]
    assert actions[0] == actions[1]
    assert "commit" in actions[0]
    assert_tidy(tmp_path / "split")


def test_overwrites_deletes_and_new_columns(table):
    write(table, trips(range(10)), **BUCKETS)
    write(table, trips([0, 2], ts=0), op="insert_overwrite")
    write(table, trips([1, 3]).select(["id", "city"]), op="delete")
    assert read(table) == ordered(pa.concat_tables([trips([0, 2], ts=0), trips([5, 7, 9])]))
    wider = trips([4, 6]).append_column("note", [["a", "b"]])
    write(table, wider, op="insert_overwrite_table", evolve=True)
    assert read(table) == ordered(wider)


def test_parts_share_neither_a_small_file_nor_a_generated_key(table):
    for _ in range(2):
        write(table, trips(range(10)))
    stored = hl.Table(table).to_arrow(meta=True)
    assert len(set(stored["_hoodie_record_key"].to_pylist())) == stored.num_rows == 20
    assert_tidy(table)


@pytest.mark.parametrize("options", [APPEND, {**BUCKETS, "type": "mor", "compact_every": 2}], ids=["free", "routed"])
def test_only_one_try_of_each_part_reaches_the_table(table, options):
    for rows in (trips(range(20)), trips(range(20, 40))):
        with Split(table, SCHEMA, options, 2) as split:
            while step := split.step:
                before = data_files(table)
                _lost, first, twin = (run(step, rows) for _ in range(3))
                assert data_files(table) == before
                split.commit(first + twin)
    assert read(table) == ordered(trips(range(40)))
    assert_tidy(table)


@pytest.mark.parametrize(
    "options", [{**APPEND, "index": "record"}, {**BUCKETS, "type": "mor", "compact_every": 2}], ids=["free", "routed"]
)
def test_the_metadata_table_learns_of_the_files_of_parts(table, options):
    keys = {"hoodie.metadata.enable": True, "hoodie.metadata.index.column.stats.enable": True}
    for start in (0, 10, 20):
        write(table, trips(range(start, start + 10)), **options, options=keys)
    assert any((table / ".hoodie/metadata/column_stats").iterdir())
    hl.write(table, trips([3, 25], ts=2))
    found = hl.sql("select id from t where ts = 2 or v = 17", {"t": table}, options={"hoodie.metadata.enable": True})
    assert sorted(found["id"].to_pylist()) == ["k17", "k25", "k3"]
    assert len(read(table)) == 30
    assert_tidy(table)


def test_a_part_runs_in_another_process(table):
    with Split(table, SCHEMA, APPEND) as split:
        split.commit([python("sys.stdout.buffer.write(given[0].write(0, given[1]))", split.step, trips([1, 2]))])
    assert read(table) == ordered(trips([1, 2]))


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_try_that_outlives_its_commit_leaves_nothing(table, is_committed):
    with Split(table, SCHEMA, APPEND) as split:
        step = split.step
        winner = step.write(0, trips([1]))

        def overtaken():
            yield from trips([1]).to_batches()
            split.commit([winner]) if is_committed else split.close()

        for rows in (pa.RecordBatchReader.from_batches(SCHEMA, overtaken()), trips([1])):
            with pytest.raises(hl.ConflictError, match="has ended without this try"):
                step.write(0, rows)
    assert len(data_files(table)) == is_committed
    assert_tidy(table)


def test_the_next_driver_removes_what_a_dead_one_left_and_takes_its_batch(table):
    write(table, trips([1]), Batch("q", None, 0), **APPEND)
    script = "from hoodlet._split import Split; split = Split(*given[1:]); split.step.write(0, given[0]); os._exit(0)"
    python(script, trips([2]), table, SCHEMA, APPEND, 1, Batch("q", None, 1))
    assert hidden_files(table)
    assert write(table, trips([2]), Batch("q", None, 1), **APPEND).records == 1
    assert read(table) == ordered(trips([1, 2]))
    assert_tidy(table)


def test_another_writer_waits_for_the_parts_and_does_not_take_them_for_dead(hoodlet, table):
    with Split(table, SCHEMA, BUCKETS, 2) as split:
        receipts = run(split.step, trips(range(4)))
        (hoodlet.folder / "row.json").write_text(json.dumps(trips([9]).to_pylist()[0]))
        other = hoodlet.spawn("write", table, "row.json")
        other.wait_for_log("waiting for a turn")
        split.commit(receipts)
    assert other.wait() == 0
    assert read(table) == ordered(trips([0, 1, 2, 3, 9]))


def test_a_compaction_that_lacks_a_part_stays_planned_for_the_next_batch(table):
    options = {**BUCKETS, "type": "mor", "compact_every": 2}
    write(table, trips(range(20)), **options)
    with Split(table, SCHEMA, options, 2) as split:
        split.commit(run(split.step, trips(range(20), ts=2)))
        assert split.step.input == NO_ROWS
        with pytest.raises(hl.InputError, match=r"rows are committed as \d+, but .* 4 of the 8 files"):
            split.commit([split.step.write(0)])
    write(table, trips([20, 21], ts=2), **options)
    assert read(table) == ordered(trips(range(22), ts=2))
    assert_tidy(table)


def test_a_batch_is_taken_once_for_each_query_and_name(table):
    def is_written(query, name, number):
        return write(table, trips([1]), Batch(query, name, number), **APPEND) is not None

    assert is_written("q", None, 5)
    assert not is_written("q", None, 5)
    assert is_written("q", "other", 5)
    assert is_written("new checkpoint", None, 5)
    assert commit_extras(table)[-1]["_hudi_streaming_sink_checkpoint"] == '{"default_single_writer":"5"}'
    hl.write(table, trips([2]), op="insert")
    assert "hoodlet.spark.batches" in commit_extras(table)[-1], "or archiving would lose the ids"
    assert not is_written("q", None, 5)
    with pytest.raises(hl.ConflictError, match="has batch 5 of this query already, and Spark is at batch 3"):
        is_written("q", None, 3)
    assert len(read(table)) == 4


def test_the_last_batch_of_hudis_own_sink_is_not_written_again(table):
    write(table, trips([1]), Batch("q", None, 5), **APPEND, table_version=6)
    (commit,) = (table / ".hoodie").glob("*.commit")
    content = json.loads(commit.read_text())
    del content["extraMetadata"]["hoodlet.spark.batches"]
    commit.write_text(json.dumps(content))
    assert write(table, trips([1]), Batch("q", None, 5), **APPEND) is None
    assert write(table, trips([1]), Batch("q", None, 6), **APPEND)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (KEYED, r"the simple index cannot .* by upsert.* bucket index can .* bulk_insert"),
        ({**KEYED, "index": "global_bloom"}, "the global_bloom index cannot"),
        ({**KEYED, "op": "insert", "drop_duplicates": True}, "by --drop-duplicates"),
        ({**BUCKETS, "mode": "overwrite"}, "use --op insert_overwrite_table"),
        ({**BUCKETS, "remember_deletes": "1h"}, "--remember-deletes cannot"),
        ({**APPEND, "sql": "select * from source"}, "--sql cannot"),
    ],
)
@pytest.mark.parametrize("schema", [None, SCHEMA], ids=["checked", "begun"])
def test_what_executors_cannot_do_is_refused_before_there_is_a_table(table, options, message, schema):
    with pytest.raises(hl.OptionError, match=message):
        Split(table, schema, options)
    assert not table.exists()


def test_a_refusal_or_a_check_leaves_a_table_as_it_was(table):
    hl.write(table, trips([1]), **KEYED)
    before = fingerprint(table)
    with pytest.raises(hl.OptionError, match="the bloom index cannot"):
        Split(table, SCHEMA, {"index": "bloom"})
    with Split(table, None, {"op": "insert"}) as split:
        assert split.step is None
    assert fingerprint(table) == before


def test_bad_rows_parts_and_receipts_commit_nothing(table):
    with Split(table, SCHEMA, BUCKETS, 2) as split:
        stale = run(split.step, trips(range(9)))
    with Split(table, SCHEMA, BUCKETS, 2) as split:
        step = split.step
        for attempt, message in [
            (lambda: step.write(0, trips(range(20))), "part 0 was given a row of part 1"),
            (lambda: step.write(2, trips([1])), "no part 2 among 2"),
            (lambda: step.write(0), "needs rows"),
            (lambda: run(step, pa.Table.from_pylist([{"ts": 1, "city": "c"}], SCHEMA)), "id"),
            (lambda: step.write(0, [{"id": "a", "ts": "soon", "city": "c"}]), "ts.*soon"),
            (lambda: type(step)(b"{}", 0, 1).write(0, trips([1])), "not the plan"),
            (lambda: split.commit(stale), "not for this plan"),
        ]:
            with pytest.raises(hl.InputError, match=message):
                attempt()
    with pytest.raises(ValueError, match="closed"):
        split.commit([])
    assert hl.Table(table).timeline().num_rows == 0
    assert not data_files(table)
    assert not hidden_files(table)


def test_the_driver_checks_the_new_partitions_of_all_parts_together(table):
    with pytest.raises(hl.InputError, match="more than 1 new partitions"):
        write(table, trips([0, 1]), **APPEND, max_new_partitions=1)
    with pytest.raises(hl.InputError, match="one would lie inside the other"):
        write(table, trips([0, 1]).set_column(2, "city", [["a", "a/b"]]), **APPEND)
    assert not data_files(table)


def test_messages_are_decoded_with_their_deletes_and_counts(table, caplog):
    def message(key, **more):
        return json.dumps(trips([key]).to_pylist()[0] | more)

    options = {**BUCKETS, "type": "mor", "compact_every": 2}
    assert write_messages(table, [message(key) for key in range(6)], **options, schema=DDL).records == 6
    changes = [None, None, message(1, _hoodie_is_deleted=True), None, message(2, v="x"), message(3, v=[]), message(6)]
    commit = write_messages(table, changes, lenient=True)
    assert (commit.records, commit.nulled) == (4, 2)
    assert "no value and were ignored: 3" in caplog.text
    assert [(row["id"], row["v"]) for row in read(table)] == [
        (f"k{key}", None if key in (2, 3) else key) for key in (0, 2, 3, 4, 5, 6)
    ]
    assert hl.Table(table).schema.names == SCHEMA.names
    assert_tidy(table)


def test_parts_decode_by_a_schema_file_that_only_the_driver_has(table, tmp_path):
    kinds = zip(SCHEMA.names, ["string", "long"] * 2, strict=True)
    avro = {"type": "record", "name": "trip", "fields": [{"name": name, "type": kind} for name, kind in kinds]}
    (tmp_path / "trip.avsc").write_text(json.dumps(avro))
    with Split(table, SCHEMA, {**APPEND, "format": "avro", "schema": tmp_path / "trip.avsc"}, messages=True) as split:
        (tmp_path / "trip.avsc").unlink()
        with split.step.decode({"value": [bare(avro, row) for row in trips([1, 2]).to_pylist()]}) as batches:
            split.commit([split.step.write(0, pa.Table.from_batches(batches))])
    write_messages(
        table,
        ["c1|k3|1|3"],
        op="insert",
        format="delimited",
        delimiter="|",
        schema="city string, id string, ts long, v long",
    )
    assert read(table) == ordered(trips([1, 2, 3]))


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ('{"id": "a", "ts": "soon"}', "ts.*soon"),
        ('{"ts": 1}', "key field id"),
        ("", ""),
        ('{"id": "a", "ts": 1, "new": 1}', "needs a wider schema"),
    ],
)
def test_a_bad_message_is_named_and_commits_nothing(table, value, reason):
    with pytest.raises(hl.InputError, match=f"^bad message in topic t, partition 3, offset 13: .*{reason}"):
        write_messages(table, ['{"id": "a", "ts": 1}'] * 2 + [None, value], **BUCKETS, schema=DDL, evolve=True)
    assert hl.Table(table).timeline().num_rows == 0


def test_what_does_not_go_with_messages_is_refused(table):
    for options, reason in [
        (BUCKETS, "need --schema"),
        ({**BUCKETS, "schema": "ts long, city string"}, "id"),
        ({**BUCKETS, "schema": DDL, "format": "csv"}, "is for files"),
        ({**BUCKETS, "schema": DDL, "options": {"tombstones": "delete"}}, "--tombstones delete cannot"),
    ]:
        with pytest.raises(hl.OptionError, match=reason):
            Split(table, None, options, messages=True)
    assert not table.exists()
    with Split(table, SCHEMA, {**APPEND, "schema": DDL}, messages=True) as split:
        with pytest.raises(hl.InputError, match="only rows that were decoded"):
            split.step.write(0, trips([1]))
        with pytest.raises(hl.InputError, match="column called value"), split.step.decode({"value": [1]}):
            pass
        # The message's own error, not that of the stream which it ended.
        with (
            pytest.raises(hl.InputError, match=r"^bad message: "),
            split.step.decode({"value": ["{"]}) as batches,
        ):
            split.step.write(
                0, pa.RecordBatchReader.from_batches(SCHEMA.append(pa.field("_hoodlet_notes", pa.int32())), batches)
            )


def test_slots_follow_sparks_hash():
    assert [_shuffle.spark_hash(number) for number in (0, 1, 2)] == [933211791, -559580957, 1765031574]


def test_files_are_put_in_place_within_a_remote_store(store, hoodlet, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("AWS_", "HADOOP_"))]:
        monkeypatch.delenv(name)
    for name, value in environment(**store.env()).items():
        if name.startswith(("AWS_", "HADOOP_")):
            monkeypatch.setenv(name, value)
    url = store.new_table()
    rows = trips(range(8)).set_column(2, "city", [["são paulo", "a+b%20"] * 4])
    for _ in range(2):
        write(url, rows, **BUCKETS, type="mor", compact_every=2)
    assert read(url) == ordered(rows)
    assert [entry["action"] for entry in hoodlet.timeline(url)] == ["deltacommit", "deltacommit", "commit"]
    hoodlet.run("verify", url)
    if url.startswith("s3"):
        assert [name for name in store.names(url) if name.startswith(".hoodie/.temp/") and name[-1] != "/"] == []
