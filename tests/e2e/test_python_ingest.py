"""hoodlet.ingest, and the function that it calls on each batch."""

import threading

import polars as pl
import pyarrow.compute as pc
import pytest

import hoodlet as hl
from harness.streaming import dead_letters


def events(numbers):
    return [{"id": n, "ts": n, "v": n % 3} for n in numbers]


@pytest.fixture
def ingest(kafka, topic, table):
    """Of ten messages, in batches of four."""
    kafka.produce(topic, events(range(10)))
    job = {"brokers": kafka.brokers, "topic": topic, "key": "id", "until_caught_up": True, "max_offsets_per_trigger": 4}
    return lambda **more: hl.ingest(table, **job | more)


def column(table, name):
    return sorted(hl.Table(table).to_arrow()[name].to_pylist())


def test_it_reports_each_commit_and_resumes_where_the_table_ends(ingest, hoodlet, table):
    commits, seen = [], []
    assert ingest(op="insert", on_commit=commits.append, each_batch=seen.append) == hl.IngestTotals(10, 3)
    assert [commit.instant for commit in commits] == hoodlet.commits(table)
    assert [(commit.applied, commit.lag) for commit in commits] == [(4, 6), (4, 2), (2, 0)]
    assert [row for batch in seen for row in batch.to_pylist()] == hoodlet.read(table) == events(range(10))
    assert ingest(op="insert") == hl.IngestTotals(0, 0)


def test_the_function_sees_whole_batches_after_sql_and_may_reshape_them(ingest, kafka, topic, table, tmp_path):
    kafka.produce(topic, [b"{broken"])
    commits = []
    ingest(
        sql="select *, _kafka_offset as place from source where id > 0",
        each_batch=lambda batch: pl.DataFrame(batch).select(first=pl.min("place"), total=pl.sum("id")),
        key="first",
        dead_letters=tmp_path / "dead",
        max_dead_share=1,
        on_commit=commits.append,
    )
    assert (column(table, "first"), column(table, "total")) == ([1, 4, 8], [6, 17, 22])
    counts = [(commit.messages, commit.applied, commit.filtered, commit.dead_letters) for commit in commits]
    assert counts == [(4, 1, 3, 0), (4, 1, 3, 0), (3, 1, 1, 1)]
    assert [letter["offset"] for letter in dead_letters(tmp_path / "dead")] == [10]


def test_a_batch_without_rows_still_moves_the_offsets(ingest, table):
    ingest(each_batch=lambda batch: batch.filter(pc.field("id") == 5).to_pandas())
    assert column(table, "id") == [5]
    assert ingest().messages == 0


def test_the_function_may_delete_and_may_write_to_the_same_table(ingest, table):
    hl.write(table, events([1, 100]), key="id", partition_by="v")

    def each_batch(batch):
        if batch["id"][0].as_py() == 4:
            hl.write(table, [{"id": 200, "ts": 0, "v": 7}])
        return batch.append_column("_hoodie_is_deleted", pc.less(batch["id"], 8))

    ingest(each_batch=each_batch)
    assert column(table, "id") == [8, 9, 100, 200]


@pytest.mark.parametrize(
    ("spoil", "kind", "message"),
    [
        (lambda _: 1 / 0, ZeroDivisionError, "division"),
        (lambda _: 42, TypeError, "not int"),
        (lambda batch: batch.drop_columns("id"), hl.InputError, "batch function: row 1: .*id"),
        (lambda _: {"id": [1, 2], "v": ["1", "x"]}, hl.InputError, "batch function: row 2: .*v"),
    ],
)
def test_a_failing_function_costs_no_record_and_repeats_none(ingest, table, spoil, kind, message):
    with pytest.raises(kind, match=message):
        ingest(op="insert", each_batch=lambda batch: spoil(batch) if batch["id"][0].as_py() == 4 else batch)
    assert column(table, "id") == [0, 1, 2, 3]
    ingest(op="insert")
    assert column(table, "id") == list(range(10))


def test_an_event_or_a_failing_observer_ends_the_run_after_its_commit(ingest, table):
    stop = threading.Event()
    endless = {"until_caught_up": False, "trigger": "10ms", "op": "insert"}
    stopped = ingest(stop=stop, on_commit=lambda _: stop.set(), **endless)
    assert (stopped.commits, column(table, "id")) == (1, list(range(stopped.messages)))
    with pytest.raises(ZeroDivisionError):
        ingest(on_commit=lambda _: 1 / 0, **endless)
    ingest(op="insert")
    assert column(table, "id") == list(range(10))


@pytest.mark.parametrize(
    ("more", "kind", "message"),
    [
        ({"each_batch": "select 1"}, TypeError, "each_batch must be a function"),
        ({"stop": True}, TypeError, "threading.Event"),
        ({"each_batch": print, "tombstones": "delete"}, hl.OptionError, "batch function"),
    ],
)
def test_what_cannot_work_is_refused_at_the_start(ingest, table, more, kind, message):
    with pytest.raises(kind, match=message):
        ingest(**more)
    assert not table.exists()
