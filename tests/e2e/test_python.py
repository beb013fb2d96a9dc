"""The Python package: writing, reading and looking after tables."""

import datetime as dt
import logging
import pickle
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import hoodlet as hl

ROWS = [{"id": "a", "ts": 1, "v": 1.5}, {"id": "b", "ts": 2, "v": None}, {"id": "ü", "ts": 3, "v": -2.0}]
KEYED = {"key": "id", "order_by": "ts"}


def rows_of(data):
    return sorted(pa.table(data).to_pylist(), key=lambda row: row["id"])


def numbered(count):
    return pa.table({"id": pa.arange(0, count), "ts": pa.arange(0, count)})


@pytest.fixture
def history(table):
    """A merge-on-read table and its two instants."""
    first = hl.write(table, ROWS, type="mor", auto_compact=False, **KEYED)
    second = hl.write(table, [{"id": "a", "ts": 5, "v": 9.0}, {"id": "b", "ts": 0, "v": 9.0}])
    assert (second.records, second.stale) == (2, 1)
    return hl.Table(table), first.instant, second.instant


@pytest.mark.parametrize(
    "shape",
    [
        pa.Table.from_pylist,
        pa.RecordBatch.from_pylist,
        lambda rows: pa.Table.from_pylist(rows).to_reader(max_chunksize=1),
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows).set_index("id"),
        lambda rows: pd.DataFrame(rows, index=[7, 3, 5]).astype({"id": "category"}),
        pl.DataFrame,
        lambda rows: duckdb.from_arrow(pa.Table.from_pylist(rows)),
        lambda rows: pa.Table.from_pylist(rows).to_pydict(),
        list,
    ],
    ids=["table", "batch", "reader", "pandas", "named-index", "categories", "polars", "duckdb", "columns", "dicts"],
)
def test_the_command_reads_what_any_frame_wrote(hoodlet, table, shape):
    commit = hl.write(table, shape(ROWS), **KEYED)
    assert sorted(hoodlet.read(table), key=lambda row: row["id"]) == ROWS
    assert (hoodlet.commits(table), commit.records) == ([commit.instant], 3)


def test_a_field_that_only_a_later_dict_has_is_kept(table):
    hl.write(table, [{"id": 1}, {"id": 2, "late": "x"}], key="id")
    assert rows_of(hl.Table(table)) == [{"id": 1, "late": None}, {"id": 2, "late": "x"}]


def test_every_type_survives_being_cut_into_slices(table):
    def row(i):
        values = {
            "flag": i % 3 == 0,
            "text": "x" * (i % 40),
            "bytes": bytes([i % 256]),
            "price": Decimal(i) / 100,
            "day": dt.date(2020, 1, 1) + dt.timedelta(i),
            "at": dt.datetime.fromtimestamp(i, dt.UTC),
            "list": [[i, None]] * (i % 3),
            "place": {"x": i / 2, "name": None if i % 5 else str(i)},
        }
        return {"id": i} | {name: None if (i + n) % 7 == 0 else value for n, (name, value) in enumerate(values.items())}

    data = pa.Table.from_pylist([row(i) for i in range(9000)])
    data = data.append_column("tags", pa.array([[("k", i)] for i in range(9000)], pa.map_(pa.string(), pa.int64())))
    for name, frame in (("arrow", data.slice(3)), ("polars", pl.from_arrow(data.drop_columns("tags")).slice(3))):
        hl.write(table / name, frame, key="id")
        assert rows_of(hl.Table(table / name)) == pa.table(frame).to_pylist()


def test_columns_are_matched_by_name_and_may_evolve(table, caplog):
    hl.write(table, ROWS, **KEYED)
    with caplog.at_level(logging.INFO, "hoodlet"):
        hl.write(table, {"extra": ["x"], "ts": pa.array([9], pa.int8()), "id": ["a"]})
    assert "extra" in caplog.text
    hl.write(table, {"extra": ["y"], "ts": [9], "id": ["b"]}, evolve=True)
    hl.write(table, {"id": ["ü"]}, op="delete")
    assert rows_of(hl.Table(table)) == [
        {"id": "a", "ts": 9, "v": None, "extra": None},
        {"id": "b", "ts": 9, "v": None, "extra": "y"},
    ]


def test_keywords_beat_hudi_keys_which_beat_a_file(table, tmp_path):
    config = tmp_path / "job.properties"
    config.write_text("hoodie.table.name=filed\nhoodie.datasource.write.table.type=MERGE_ON_READ\n")
    keys = {"hoodie.table.name": "keyed", "hoodie.datasource.write.recordkey.field": "ts"}
    hl.write(table, ROWS, key=["id", "ts"], options=keys, config=config, lease=dt.timedelta(minutes=1))
    stored = (table / ".hoodie/hoodie.properties").read_text().splitlines()
    assert {"hoodie.table.name=keyed", "hoodie.table.type=MERGE_ON_READ"} < set(stored)
    assert "hoodie.table.recordkey.fields=id,ts" in stored


def test_snapshots_time_travel_and_changes(history):
    table, first, second = history
    newest = [{"id": "a", "ts": 5, "v": 9.0}, *ROWS[1:]]
    assert rows_of(table.to_arrow()) == newest
    assert sorted(table.to_pandas(columns=["ts"])["ts"]) == [2, 3, 5]
    assert table.schema.names == ["id", "ts", "v"]
    assert rows_of(table.to_arrow(read_optimized=True)) == rows_of(table.as_of(first)) == ROWS
    assert rows_of(table.changes(first)) == rows_of(table.changes(first, second)) == newest[:1]
    moment = dt.datetime.strptime(first + "+0000", "%Y%m%d%H%M%S%f%z")
    assert rows_of(table.as_of(moment.replace(tzinfo=None))) == ROWS
    with pytest.raises(ValueError, match="which have no zone"):
        table.as_of(moment)
    assert table.timeline()["instant"].to_pylist() == [first, second]


def test_sql_queries_and_changes_tables(history):
    table, first, _ = history
    assert table.sql("select sum(ts) as n from events").to_pylist() == [{"n": 10}]
    assert table.as_of(first).sql("select sum(ts) as n from t", name="t").to_pylist() == [{"n": 6}]
    assert table.sql("delete from events where id = 'b'").to_pylist() == [{"deleted": 1}]
    joined = hl.sql("select count(*) as n from a, b", {"a": table.path, "b": table.path})
    assert joined.to_pylist() == [{"n": 4}]


def test_duckdb_and_polars_scan_a_table(history):
    events = history[0]
    assert duckdb.sql("select count(*) from events a join events b using (id) where a.ts > 2").fetchall() == [(2,)]
    batches = events.to_batches()
    assert duckdb.sql("select sum(ts) from batches").fetchall() == [(10,)]
    with pytest.raises(ValueError, match="read already"):
        next(batches)
    assert pl.DataFrame(events).sort("id")["ts"].to_list() == [5, 2, 3]


def test_services_and_going_back(history):
    table, first, second = history
    assert table.savepoint(first, comment="before") == first
    assert table.savepoints()["comment"].to_pylist() == ["before"]
    assert [plan.output_files for plan in table.compact(dry_run=True)] == [0]
    assert [plan.output_files for plan in table.compact()] == [1]
    assert rows_of(table.to_arrow(read_optimized=True))[0]["ts"] == 5
    assert table.compact() == table.cluster() == table.archive() == table.clean() == []
    assert (table.verify().num_rows, table.files().num_rows) == (0, 1)
    assert table.rollback(second) == 2  # With the compaction.
    hl.write(table.path, [{"id": "z", "ts": 1}])
    assert table.restore(first) == 1
    table.delete_savepoint(first)
    assert (rows_of(table), table.savepoints().num_rows) == (ROWS, 0)
    assert table.describe()["name"] == "events"


def test_errors_have_the_messages_of_the_command(hoodlet, history, tmp_path):
    table = history[0]
    for kind, call, command in [
        (hl.NotFoundError, lambda: hl.Table(tmp_path / "none"), ["read", tmp_path / "none"]),
        (hl.OptionError, lambda: table.to_arrow(columns="w"), ["read", table.path, "--columns", "w"]),
        (hl.InputError, lambda: hl.sql("select nothing"), ["sql", "select nothing"]),
    ]:
        with pytest.raises(kind) as caught:
            call()
        assert str(caught.value).splitlines()[0] in hoodlet.run(*command, status=None).stderr
        assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def failing_reader():
    def batches():
        yield pa.RecordBatch.from_pylist([{"id": "new", "ts": 1}])
        raise RuntimeError("the source broke")

    return pa.RecordBatchReader.from_batches(pa.schema({"id": pa.string(), "ts": pa.int64()}), batches())


@pytest.mark.parametrize(
    ("data", "options", "kind", "message"),
    [
        (None, {}, TypeError, "not NoneType"),
        ("rows.csv", {}, TypeError, "not str"),
        (pl.LazyFrame(ROWS), {}, TypeError, "not LazyFrame"),
        (pa.chunked_array([[1]]), {}, hl.InputError, "not rows"),
        (pa.chunked_array([[{"id": "x", "ts": 1}, None]]), {}, hl.InputError, "a null in place of a row"),
        (pa.table([["x"], ["y"]], ["id", "id"]), {}, hl.InputError, "two fields called id"),
        ({"id": ["x"], "wait": [dt.timedelta(1)]}, {}, hl.UnsupportedError, "field wait: a duration"),
        ({"id": ["x", None], "ts": [1, 1]}, {}, hl.InputError, "row 2: .*id"),
        ({"id": ["x", "y"], "ts": ["1", "soon"]}, {}, hl.InputError, "row 2: .*ts"),
        (failing_reader, {}, hl.HoodletError, "the source broke"),
        (ROWS, {"key": "ts"}, hl.OptionError, "--key"),
        (ROWS, {"orderby": "ts"}, TypeError, "did you mean 'order_by'"),
        (ROWS, {"as_of": "2020-01-01"}, TypeError, "as_of"),
        (ROWS, {"key": {"id"}}, TypeError, "key cannot be of type set"),
        (ROWS, {"key": "id\0ts"}, ValueError, "null character"),
        (ROWS, {"options": "a=b"}, TypeError, "mapping"),
    ],
)
def test_bad_input_commits_nothing(table, data, options, kind, message):
    instant = hl.write(table, ROWS, **KEYED).instant
    with pytest.raises(kind, match=message):
        hl.write(table, data() if callable(data) else data, **options)
    assert hl.Table(table).timeline()["instant"].to_pylist() == [instant]


def test_a_capsule_cannot_be_read_twice(table):
    capsule = pa.Table.from_pylist(ROWS).__arrow_c_stream__()
    data = type("Once", (), {"__arrow_c_stream__": lambda _: capsule})()
    hl.write(table, data, **KEYED)
    with pytest.raises(hl.InputError, match="read already"):
        hl.write(table, data)


def test_closed_rows_refuse_to_be_read_and_their_batches_stay_valid(table):
    hl.write(table, numbered(20000), **KEYED)
    with hl.Table(table).to_batches() as rows:
        batch = next(rows)
    rows.close()
    with pytest.raises(ValueError, match="closed"):
        next(rows)
    assert batch["id"].to_pylist() == batch["ts"].to_pylist() != []


def test_a_file_that_breaks_in_mid_scan_is_an_error(table):
    hl.write(table, ROWS, **KEYED)
    (file,) = table.glob("*.parquet")
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(hl.CorruptError, match=file.name):
        hl.Table(table).to_arrow()
