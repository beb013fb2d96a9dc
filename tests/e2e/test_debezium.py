"""`--format debezium`: a table that follows a database's."""

import json
from contextlib import closing
from decimal import Decimal
from functools import partial

import pytest

from harness.debezium import UNAVAILABLE, avro_envelope, change, wrapped
from harness.kafka import Keyed
from harness.registry import MockRegistry, framed
from harness.streaming import Stream, dead_letters

MARCH_1 = 19783
DATE = "io.debezium.time.Date"
COLUMNS = [
    {"field": "id", "type": "int32"},
    {"field": "v", "type": "string"},
    {"field": "day", "type": "int32", "name": DATE},
]
DDL = ("--schema", "id int, v string, day date")


def row(key, v, day=MARCH_1):
    return {"id": key, "v": v, "day": day}


def state(stream):
    return [(each["id"], each["v"], each["day"]) for each in sorted(stream.rows(), key=lambda each: each["id"])]


@pytest.fixture
def changes(hoodlet, table, kafka, topic):
    return Stream(hoodlet, table, kafka.brokers, "--topic", topic, "--format", "debezium", "--key", "id")


@pytest.fixture
def registry():
    with closing(MockRegistry()) as mock:
        yield mock


ONE_EACH = ("--max-offsets-per-trigger", 1)


@pytest.mark.parametrize(
    ("form", "database", "flags"),
    [
        ("wrapped", "postgres", ()),
        ("wrapped", "mysql", ("--type", "mor", *ONE_EACH)),
        ("bare", "postgres", (*DDL, "--type", "mor", "--tombstones", "delete", *ONE_EACH)),
        ("bare", "mysql", (*DDL, "--index", "simple", *ONE_EACH)),
        ("bare", "postgres", (*DDL, "--type", "mor", "--index", "bucket", "--buckets", 2)),
        ("avro", "postgres", ("--tombstones", "delete", *ONE_EACH)),
    ],
)
def test_log_position_decides_and_a_delete_needs_only_the_key(
    kafka, topic, changes, table, registry, form, database, flags
):
    envelope = avro_envelope({"id": "int", "v": "string", "day": {"type": "int", "connect.name": DATE}})
    registry.add(1, envelope)
    encode = {"bare": dict, "wrapped": partial(wrapped, COLUMNS), "avro": partial(framed, 1, envelope)}[form]
    events = [("r", 10, row(1, "x")), ("c", 20, row(2, "y")), ("u", 30, row(2, "z")), ("d", 40, {"id": 1})]
    messages = [encode(change(*event, database)) for event in events]
    kafka.produce(topic, [*messages, Keyed('{"id":1}', None), messages[1]])
    changes.catch_up("--partition-by", "day", "--registry", registry.url, *flags)
    assert state(changes) == [(2, "z", "2024-03-01")]
    assert sorted(path.name for path in table.iterdir()) == [".hoodie", "2024-03-01"]


def test_a_key_is_enough_and_an_update_may_move_its_row(kafka, topic, changes):
    kafka.produce(topic, [change("c", 1, row(1, "x", "mon")), change("c", 2, row(2, "y", "mon"))])
    changes.catch_up("--partition-by", "day")
    # Postgres fills the NOT NULL columns of such a delete with zeroes.
    kafka.produce(topic, [change("u", 3, row(1, "z", "tue")), change("d", 4, row(2, "", ""))])
    changes.catch_up()
    assert changes.rows() == [row(1, "z", "tue") | {"_event_lsn": 3, "_hoodie_is_deleted": False}]


@pytest.mark.parametrize("table_type", ["cow", "mor"])
def test_an_unchanged_large_value_is_kept_and_its_placeholder_is_never_stored(
    kafka, topic, changes, tmp_path, table_type
):
    kafka.produce(topic, [change("c", 1, row(1, "long")), change("c", 2, row(2, "other"))])
    changes.catch_up(*DDL, "--partition-by", "day", "--type", table_type)
    updates = [row(1, UNAVAILABLE), row(2, UNAVAILABLE, MARCH_1 + 1), row(3, UNAVAILABLE), row(1, UNAVAILABLE)]
    kafka.produce(topic, [change("u", 3 + number, each) for number, each in enumerate(updates)])
    changes.catch_up("--dead-letters", "dead")
    assert state(changes) == [(1, "long", "2024-03-01"), (2, "other", "2024-03-01")]
    assert {each["id"]: each["_event_lsn"] for each in changes.rows()} == {1: 6, 2: 2}
    moved, unknown = (letter["reason"] for letter in dead_letters(tmp_path / "dead"))
    assert "moves to another partition" in moved
    assert "no stored row" in unknown


def test_decimals_and_dates_are_exact(hoodlet, kafka, topic, changes, table):
    prices = ["B88=", "+DE=", "AIA=", {"scale": 1, "value": "B88="}, "19.99"]
    kafka.produce(topic, [change("c", 1, {"id": n, "price": p, "day": MARCH_1}) for n, p in enumerate(prices)])
    changes.catch_up("--schema", "id int, price decimal(10,2), day date")
    stored = hoodlet.sql("select price, day from t order by id", t=table)
    assert stored == [{"price": p, "day": "2024-03-01"} for p in ("19.99", "-19.99", "1.28", "199.90", "19.99")]
    assert hoodlet.sql("select sum(price) as total from t where id < 3", t=table) == [{"total": "1.28"}]
    kafka.produce(topic, [change("c", 2, {"id": 9, "price": "AlQL5AA="})])
    assert "field price: 100000000.00 does not fit type decimal(10,2)" in changes.fail()


@pytest.mark.parametrize("form", ["wrapped", "avro"])
def test_a_new_table_gets_the_sources_types(kafka, topic, changes, registry, form):
    decimal = "org.apache.kafka.connect.data.Decimal"
    variable = "io.debezium.data.VariableScaleDecimal"
    micros, zoned = "io.debezium.time.MicroTimestamp", "io.debezium.time.ZonedTimestamp"
    times = {"id": 1, "local": 1709310600000001, "zoned": "2024-03-01T16:30:00.000001Z"}
    if form == "avro":
        parts = [{"name": "scale", "type": "int"}, {"name": "value", "type": "bytes"}]
        envelope = avro_envelope(
            {
                "id": "int",
                "local": {"type": "long", "connect.name": micros},
                "zoned": {"type": "string", "connect.name": zoned},
                "price": {"type": "bytes", "logicalType": "decimal", "precision": 64, "scale": 2},
                "rate": {"type": "record", "name": variable, "fields": parts, "connect.name": variable},
            }
        )
        registry.add(1, envelope)
        values = times | {"price": Decimal("19.99"), "rate": {"scale": 1, "value": b"\x07\xcf"}}
        message = framed(1, envelope, change("c", 5, values))
    else:
        columns = [
            COLUMNS[0],
            {"field": "local", "type": "int64", "name": micros},
            {"field": "zoned", "type": "string", "name": zoned},
            {"field": "price", "type": "bytes", "name": decimal, "parameters": {"scale": "2"}},
            {"field": "rate", "type": "struct", "name": variable},
        ]
        message = wrapped(columns, change("c", 5, times | {"price": "B88=", "rate": {"scale": 1, "value": "B88="}}))
    kafka.produce(topic, [message])
    changes.catch_up("--registry", registry.url)
    expected = {"local": "2024-03-01T16:30:00.000001", "price": "19.99", "rate": "199.900000000000000000"}
    assert changes.rows() == [times | expected | {"_event_lsn": 5, "_hoodie_is_deleted": False}]


def test_a_column_added_at_the_source_reaches_an_evolving_table_from_a_file(hoodlet, table):
    wider = [*COLUMNS, {"field": "since", "type": "int32", "name": DATE}]
    hoodlet.write(table, [wrapped(COLUMNS, change("c", 1, row(1, "x")))], "--format", "debezium", "--key", "id")
    lines = json.dumps(wrapped(wider, change("c", 2, row(2, "y") | {"since": 0})))
    hoodlet.run("write", table, "-", "--format", "debezium", "--evolve", stdin=lines)
    assert hoodlet.sql("select since from t order by id", t=table) == [{"since": None}, {"since": "1970-01-01"}]


def test_a_truncate_event_stops_the_run(kafka, topic, changes):
    kafka.produce(topic, [change("c", 1, row(1, "x")), {"source": {"lsn": 2}, "op": "t"}])
    assert "offset 1: it is a truncate event" in changes.fail()


def test_a_table_that_cannot_mark_deletes_is_refused(hoodlet, table):
    hoodlet.write(table, [{"id": 1, "_change_operation_type": "c"}], "--key", "id")
    lines = json.dumps(change("d", 2, {"id": 1}))
    assert (
        "_hoodie_is_deleted" in hoodlet.run("write", table, "-", "--format", "debezium", stdin=lines, status=2).stderr
    )
    schema = ("--schema", "id long, _hoodie_is_deleted boolean", "--evolve")
    hoodlet.run("write", table, "-", "--format", "debezium", *schema, stdin=lines)
    assert hoodlet.read(table) == []
