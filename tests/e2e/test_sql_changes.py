"""DELETE, UPDATE and INSERT: one commit each, with every value exact."""

import pytest

from harness.java_tables import unzip
from harness.rows import sorted_rows

SCHEMA = (
    "id string, ts long, city string, n int, fare decimal(6,2), ratio float, weight double, day date, seen timestamp, "
    "place struct<x:int,y:int>, tags array<int>, notes map<string,long>"
)
COLUMNS = [part.split()[0] for part in SCHEMA.split(", ")]
FLAGS = ("--schema", SCHEMA, "--key", "id", "--order-by", "ts", "--partition-by", "city")


def row(key, ts=5, city="oslo", **values):
    return dict.fromkeys(COLUMNS) | {"id": key, "ts": ts, "city": city} | values


ROWS = [row("a", n=1, fare="1.50"), row("b", n=2, tags=[1, 2]), row("c", city="lima", n=3, place={"x": 1, "y": 2})]


@pytest.fixture
def trips(hoodlet, table):
    hoodlet.write(table, ROWS, *FLAGS)
    return table


@pytest.mark.parametrize("kind", ["cow", "mor"])
def test_each_statement_is_one_commit(hoodlet, table, kind):
    hoodlet.write(table, ROWS, *FLAGS, "--type", kind)

    assert hoodlet.sql("update t set n = n * 10, ts = 1, fare = null where n <> 2", t=table) == [{"updated": 2}]
    updated = [ROWS[0] | {"n": 10, "ts": 1, "fare": None}, ROWS[1], ROWS[2] | {"n": 30, "ts": 1}]
    assert hoodlet.read(table) == sorted_rows(updated)

    assert hoodlet.sql("delete from t where n in (2, 30)", t=table) == [{"deleted": 2}]
    assert hoodlet.read(table) == updated[:1]

    statement = "insert into t (city, ID, ts) values ('rome', 'd', 1), ('oslo', 'a', 2)"
    assert hoodlet.sql(statement, t=table) == [{"inserted": 2}]
    assert hoodlet.read(table) == sorted_rows([row("a", 2), row("d", 1, "rome")])

    assert hoodlet.sql("delete from t", t=table) == [{"deleted": 2}]
    assert hoodlet.read(table) == []
    assert len(hoodlet.commits(table)) == 5


def test_a_statement_that_matches_no_rows_makes_no_commit(hoodlet, trips):
    before = hoodlet.timeline(trips)
    script = "delete from t where n > 9; update t set n = 0 where false; insert into t from t limit 0"
    assert hoodlet.sql(script, t=trips) == [{"deleted": 0}, {"updated": 0}, {"inserted": 0}]
    assert hoodlet.timeline(trips) == before


def test_clauses_may_hold_any_expression(hoodlet, trips, tmp_path):
    (tmp_path / "gone.csv").write_text("id\nb\n")
    script = """
        UPDATE `T` AS x SET tags = [x.n, (select max(n) from t where city = 'oslo')], -- where, set
            n = case when fare is distinct from 1.5 then length(', where') else 0 end
        WHERE x.id <> 'b' -- and more
        ;
        with t as (from 'gone.csv') delete from t old where old.id in (select id from t);
    """
    assert hoodlet.sql(script, t=trips) == [{"updated": 2}, {"deleted": 1}]
    assert hoodlet.read(trips) == sorted_rows([ROWS[0] | {"tags": [1, 2], "n": 0}, ROWS[2] | {"tags": [3, 2], "n": 7}])


def test_rows_are_copied_from_tables_and_files(hoodlet, trips, tmp_path):
    other = tmp_path / "other"
    hoodlet.write(other, [row("z")], *FLAGS)
    (tmp_path / "more.csv").write_text("City,id,ts,n\nrome,y,1,1\nrome,y,1,2\n")
    script = "insert into u select * from t; insert into u by name from 'more.csv'"
    assert hoodlet.sql(script, t=trips, u=other) == [{"inserted": 3}, {"inserted": 2}]
    assert hoodlet.read(other) == sorted_rows([*ROWS, row("z"), row("y", 1, "rome", n=2)])


def test_values_of_other_types_are_taken_if_nothing_is_lost(hoodlet, trips):
    statement = """
        insert into t values (7, '6', 'oslo', 4.0, 2.5e0, 0.1, 12.34, '2024-02-29', date '2024-03-01',
                              {'Y': 2::hugeint}, [1.0, null], map {'k': 1})"""
    hoodlet.sql(statement, t=trips)
    added = row("7", 6, n=4, fare="2.50", ratio=0.10000000149011612, weight=12.34, day="2024-02-29")
    added |= {"seen": "2024-03-01T00:00:00.000000Z", "place": {"x": None, "y": 2}, "tags": [1, None], "notes": {"k": 1}}
    assert hoodlet.read(trips) == sorted_rows([*ROWS, added])


def test_a_time_without_a_zone_is_in_the_zone_of_the_session(hoodlet, trips):
    script = """set timezone = 'Asia/Shanghai';
        update t set seen = '2024-03-01 08:00', day = timestamptz '2024-03-02 00:00' where id = 'a';
        select seen, day from t where seen = '2024-03-01 08:00'"""
    assert hoodlet.sql(script, t=trips)[1:] == [{"seen": "2024-03-01T00:00:00.000000Z", "day": "2024-03-02"}]


REFUSED = {
    "update t set n = 1.5": "field n: '1.5' does not fit type int",
    "update t set n = 3000000000": "out of range",
    "update t set n = 'many'": "'many' does not fit type int",
    "update t set fare = fare + 0.001": "'1.501' does not fit type decimal(6,2)",
    "update t set fare = 10000": "too many digits before the point",
    "update t set ratio = 16777217": "it would be rounded",
    "update t set weight = 9007199254740993": "it would be rounded",
    "update t set day = timestamp '2024-03-01 10:00'": "it has a time of day",
    "update t set day = 'infinity'::date": "infinite",
    "update t set day = 20240301": "cannot take a value of type int",
    "update t set seen = '2024-03-01 10:00:00.123456789'::timestamp_ns": "finer than microseconds",
    "update t set tags = [1, 2.5]": "field tags: '2.5'",
    "update t set place = {'x': 1, 'z': 2}": "field place: it has no place for field z",
    "update t set id = 'z'": "id is a key column",
    "update t set CITY = 'rome'": "city is a partition column",
    "update t set _hoodie_commit_time = '1'": "meta column",
    "update t set m = 1": "t has no column m",
    "update t set n = 1, N = 2": "given twice",
    "update t set n = max(n)": "GROUP BY",
    "update t set n = 1 from t u": "use a subquery",
    "update t set place.x = 1": "whole column",
    "delete from t using t u where false": "use a subquery",
    "delete from t where": "expected a condition",
    "delete from t wher n = 1": "expected WHERE",
    "delete from t where n = 1 limit 1": "syntax error",
    "delete from t where n = 1 returning *": "RETURNING",
    "insert into t values ('d', 1)": "2 values for 12 columns",
    "insert into t (id, ts, city) values ('d', 1, 'x'), (null, 1, 'x')": "row 2",
    "insert into t from t on conflict do nothing": "ON CONFLICT",
    "insert into t (id, ts, city) select range, if(range < 99999, 1, 1.5), 'x' from range(100000)": "field ts: '1.5'",
}


def test_a_bad_statement_changes_nothing(hoodlet, trips):
    before = hoodlet.timeline(trips)
    for statement, words in REFUSED.items():
        assert words in hoodlet.run("sql", "-t", f"t={trips}", statement, status=1).stderr, statement
    assert hoodlet.timeline(trips) == before
    assert hoodlet.read(trips) == sorted_rows(ROWS)


@pytest.mark.parametrize(
    "flags",
    [
        ["--as-of", "2999-01-01"],
        ["--begin", "2000-01-01"],
        ["--read-optimized"],
        ["-o", "hoodie.datasource.query.type=read_optimized"],
    ],
)
def test_only_the_latest_snapshot_can_be_changed(hoodlet, trips, flags):
    assert "only as it is now" in hoodlet.run("sql", "-t", trips, "delete from events", *flags, status=2).stderr
    assert hoodlet.read(trips) == sorted_rows(ROWS)


def test_a_table_without_keys_can_be_changed(hoodlet, table):
    hoodlet.write(table, [{"n": 1}, {"n": 2}, {"n": 2}, {"n": 3}])
    hoodlet.sql("update t set n = 20 where n = 2; delete from t where n = 3; insert into t values (1)", t=table)
    assert hoodlet.read(table) == sorted_rows({"n": n} for n in (1, 1, 20, 20))


def test_rows_that_share_a_key_are_never_lost(hoodlet, table):
    twins = [row("a", n=1), row("a", n=2)]
    hoodlet.write(table, [*twins, row("a", city="lima", n=3)], *FLAGS, "--op", "insert")
    for statement in ["update t set n = 0 where n = 1", "update t set n = 0", "delete from t where n = 2"]:
        message = hoodlet.run("sql", "-t", f"t={table}", statement, status=1).stderr
        assert "several rows have the record key a" in message
    hoodlet.sql("update t set n = 30 where n = 3", t=table)
    assert hoodlet.read(table) == sorted_rows([*twins, row("a", city="lima", n=30)])
    assert hoodlet.sql("delete from t where n < 3", t=table) == [{"deleted": 2}]
    assert hoodlet.read(table) == [row("a", city="lima", n=30)]


def test_a_table_written_by_java_can_be_changed(hoodlet, shared, table):
    unzip("v9_mor_event_time", table)
    first, second, *rest = hoodlet.sql("select _hoodie_record_key k, ts from t order by k", t=table)
    hoodlet.sql(f"delete from t where _hoodie_record_key = '{first['k']}'", t=table)
    hoodlet.sql(f"update t set ts = -1 where _hoodie_record_key = '{second['k']}'", t=table)
    assert hoodlet.sql("select _hoodie_record_key k, ts from t order by k", t=table) == [second | {"ts": -1}, *rest]


def test_the_tables_of_duckdb_itself_are_left_to_it(hoodlet, trips):
    script = "create table mine as select n from t; delete from mine where n = 1; select count(*) n from mine"
    assert hoodlet.sql(script, t=trips) == [{"n": 2}]
