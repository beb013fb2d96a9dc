"""`--sql` on files: what a statement may do, what is refused, and how it meets an existing table."""

import pytest

from harness.rows import to_jsonl
from harness.streaming import rows

KEYED = ("--key", "id", "--order-by", "ts")
FLAGS = ("--schema", "id string, ts long, v string", *KEYED)
ORDERS = [
    {"id": "a", "ts": 1, "buyer": {"city": "ams"}, "items": [{"sku": "x", "n": 1}, {"sku": "y", "n": 2}]},
    {"id": "b", "ts": 2, "buyer": {"city": "rio"}, "items": []},
    {"id": "c", "ts": 3, "buyer": None, "items": [{"sku": "x", "n": 3}]},
]


def refusal(hoodlet, table, statement, *flags, status=2, records="a/1/x"):
    result = hoodlet.run("write", table, "-", "--sql", statement, *flags, stdin=to_jsonl(rows(records)), status=status)
    return result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("SELECT * FROM source WHERE v <> 'y';", "a/1/x c/3/z"),
        ("\ufeff-- a comment\r\nFROM Source s WHERE s.TS > 1", "b/2/y c/3/z"),
        ("SELECT v AS id, ts, `id` AS v FROM source", "x/1/a y/2/b z/3/c"),
        ("SELECT * REPLACE (upper(v) AS v) FROM source", "a/1/X b/2/Y c/3/Z"),
        ("SELECT * EXCLUDE (v), id || v AS v FROM source", "a/1/ax b/2/by c/3/cz"),
        ("SELECT * RENAME (id AS v, v AS id) FROM source", "x/1/a y/2/b z/3/c"),
        ("SELECT * FROM source s(v, ts, id)", "x/1/a y/2/b z/3/c"),
        ("SELECT ts, upper(COLUMNS(* EXCLUDE (ts))) FROM source", "A/1/X B/2/Y C/3/Z"),
        ("WITH s AS (SELECT * FROM source WHERE ts > 1) SELECT * FROM (SELECT s.* FROM s) WHERE ts < 3", "b/2/y"),
        ("WITH source AS (SELECT id, ts, 'w' AS v FROM source) FROM source WHERE ts = 1", "a/1/w"),
        ("FROM source WHERE ts = 1 UNION ALL SELECT v, ts, id FROM source WHERE ts = 1", "a/1/x x/1/a"),
        ("FROM source WHERE ts IN (SELECT max(n) FROM range(3) t(n))", "b/2/y"),
        ("SELECT id, ts, (SELECT sum(n) FROM range(ts + 1) t(n))::VARCHAR AS v FROM source", "a/1/1 b/2/3 c/3/6"),
        ("FROM source WHERE ts < 18446744073709551615 AND ts > 25e-1", "c/3/z"),
        ("FROM source WHERE false", ""),
    ],
)
def test_a_statement_filters_and_reshapes_the_records(hoodlet, table, statement, expected):
    hoodlet.write(table, rows("a/1/x b/2/y c/3/z"), *FLAGS, "--sql", statement)
    assert hoodlet.read(table) == rows(expected)


def test_hidden_columns_stay_out_of_stars_and_whole_rows(hoodlet, table):
    statement = "SELECT *, _kafka_offset, to_json(source) AS whole FROM source"
    hoodlet.write(table, rows("a/1/x"), *FLAGS, "--sql", statement)
    assert hoodlet.read(table) == [rows("a/1/x")[0] | {"_kafka_offset": None, "whole": '{"id":"a","ts":1,"v":"x"}'}]


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT id, ts, buyer.city, unnest(items, recursive := true) FROM source",
        "SELECT id, ts, city, item.* FROM (SELECT *, buyer.*, explode(items) AS item FROM source)",
        "SELECT id, ts, buyer.city, item.sku, item.n FROM source, unnest(items) t(item)",
    ],
)
def test_nested_records_are_flattened(hoodlet, table, statement):
    result = hoodlet.write(table, ORDERS, "--key", "id,sku", "--order-by", "ts", "--sql", statement)
    assert {(row["id"], row["city"], row["sku"], row["n"]) for row in hoodlet.read(table)} == {
        ("a", "ams", "x", 1),
        ("a", "ams", "y", 2),
        ("c", None, "x", 3),
    }
    assert "filtered out 1 of" in result.stderr


@pytest.mark.parametrize(
    "tables",
    [
        "source JOIN 'names.csv' USING (v)",
        "read_csv('names.csv') n RIGHT JOIN source ON n.v = source.v",
        "source LEFT JOIN (SELECT v, min(name) AS name FROM 'names.csv' GROUP BY v) n USING (v)",
    ],
)
def test_a_join_keeps_the_order_of_the_records(hoodlet, table, tmp_path, tables):
    # With the larger side on disk, DuckDB gives the rows in that side's order, the reverse of the records'.
    (tmp_path / "names.csv").write_text("v,name\n" + "".join(f"v{n},name{n}\n" for n in reversed(range(20_000))))
    ties = [{"id": f"k{n % 7}", "ts": 1, "v": f"v{n}"} for n in range(14_000)]
    hoodlet.write(table, ties, *FLAGS, "--memory", "128MiB", "--sql", f"SELECT id, ts, name FROM {tables}")
    assert hoodlet.read(table) == [{"id": f"k{n}", "ts": 1, "name": f"name{13_993 + n}"} for n in range(7)]


def test_records_that_multiply_are_taken_in_parts(hoodlet, table):
    statement = "SELECT id, ts, repeat('x', 200) || n AS v FROM source, range(500) t(n) WHERE ts % 10 > 0"
    records = [{"id": f"k{n}", "ts": n, "v": ""} for n in range(400)]
    result = hoodlet.write(table, records, *FLAGS, "--op", "bulk_insert", "--memory", "128MiB", "--sql", statement)
    assert hoodlet.sql("SELECT count(*) AS n, count(DISTINCT (id, v)) AS d FROM t", t=table) == [
        {"n": 180_000, "d": 180_000}
    ]
    assert "filtered out 40 of" in result.stderr


def test_a_record_that_gives_more_rows_than_memory_holds_is_a_bad_one(hoodlet, table):
    statement = "SELECT id, ts, repeat(v, 1000) || n AS v FROM source, range(100000000) t(n)"
    error = refusal(hoodlet, table, statement, *FLAGS, "--memory", "128MiB", status=1)
    assert "line 1: --sql: it gives more than 6 MiB of rows" in error


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("SELECT id, ts, v::INT AS v FROM source", "--sql: Conversion Error: Could not convert string 'x' to INT32"),
        ("SELECT nullif(id, 'c') AS id, ts FROM source WHERE ts > 1", "key field id is null"),
    ],
)
def test_a_failure_names_the_line_of_its_record(hoodlet, table, statement, reason):
    error = refusal(hoodlet, table, statement, *FLAGS, status=1, records="a/1/1 b/2/2 c/3/x d/4/4 e/5/y")
    assert f"line 3: {reason}" in error
    assert not table.exists()


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("SELECT id, max(ts) AS ts FROM source GROUP BY id", "an aggregate with GROUP BY"),
        ("SELECT id, max(ts) AS ts FROM source GROUP BY ALL", "an aggregate with GROUP BY"),
        ("SELECT min(id) AS id, count(*) AS ts FROM source", "an aggregate over source"),
        ("FROM source, (SELECT 1 FROM source)", "a join of source with itself"),
        ("SELECT *, row_number() OVER () AS n FROM source", "a window function"),
        ("FROM source QUALIFY ts = max(ts) OVER (PARTITION BY id)", "a window function"),
        ("WITH s AS (FROM source LIMIT 5) FROM s", "LIMIT or OFFSET"),
        ("SELECT DISTINCT * FROM source", "DISTINCT"),
        ("FROM source ORDER BY ts", "ORDER BY"),
        ("FROM source USING SAMPLE 5", "a sample"),
        ("FROM source WHERE ts > (SELECT avg(ts) FROM source)", "a subquery that compares"),
        ("FROM source UNION FROM source", "EXCEPT, INTERSECT or UNION without ALL"),
        ("FROM source UNION ALL SELECT 'a', 1, 'x'", "a union of source with other rows"),
        ("FROM source FULL JOIN range(3) t(ts) USING (ts)", "a join whose rows may have no row of source"),
        ("FROM range(3) t(ts) SEMI JOIN source USING (ts)", "a join whose rows may have no row of source"),
    ],
)
def test_a_statement_that_depends_on_batches_is_refused(hoodlet, table, statement, reason):
    error = refusal(hoodlet, table, statement, *FLAGS)
    assert f"--sql: {reason}" in error
    assert "cut into batches" in error


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("SELECT * FORM source", 'syntax error at or near "source"'),
        ("DROP VIEW source", "not a SELECT"),
        ("FROM source; FROM source", "give one statement"),
        ("FROM events", "must read the records"),
        ("SELECT id, ts, w FROM source", '"w" not found in FROM clause; source has: id, ts, v'),
        ("SELECT id, ts, upper(v) FROM source", "give the column upper(v) a name"),
        ("SELECT *, upper(v) AS V FROM source", "two columns called V"),
        ("SELECT COLUMNS('.*') FROM source", "hidden columns"),
        ("SELECT ts, v FROM source", "the result of --sql: the key field id"),
        ("FROM source JOIN 'lost.csv' USING (v)", "lost.csv"),
        ("SELECT *, from_unixtime(ts, 'yyyy-QQ') AS q FROM source", "a letter that is not supported"),
    ],
)
def test_a_faulty_statement_is_a_usage_error(hoodlet, table, statement, reason):
    error = refusal(hoodlet, table, statement, *FLAGS)
    assert reason in error
    assert "_hoodlet" not in error
    assert not table.exists()


def test_without_a_schema_only_columns_that_pass_through_take_the_tables_types(hoodlet, table):
    statement = (
        "SELECT * EXCLUDE (tags) REPLACE (replace(price, ',', '.')::DOUBLE AS price), len(tags) AS n FROM source"
    )
    first = {"id": "a", "ts": 1, "price": "1,5", "tags": ["x"], "seen": "2024-03-01T00:00:00Z", "note": "x"}
    schema = "id string, ts int, price string, tags array<string>, seen timestamp, note string"
    hoodlet.write(table, [first], "--schema", schema, *KEYED, "--sql", statement)
    second = {"id": 7, "ts": 2, "price": "2,5", "tags": ["x", "y"], "seen": "2024-03-02 00:00:00"}
    hoodlet.write(table, [second], "--sql", statement)
    assert hoodlet.sql("SELECT id, ts, price, day(seen) AS day, note, n FROM t ORDER BY ts", t=table) == [
        {"id": "a", "ts": 1, "price": 1.5, "day": 1, "note": "x", "n": 1},
        {"id": "7", "ts": 2, "price": 2.5, "day": 2, "note": None, "n": 2},
    ]


def test_a_statement_that_lifts_members_works_again_on_the_table_that_it_made(hoodlet, table, tmp_path):
    statement = 'SELECT * EXCLUDE (buyer, "unit price"), buyer.*, "unit price" * 2 AS due FROM source'
    first = {"id": "a", "ts": 1, "unit price": 1, "buyer": {"city": "ams"}}
    hoodlet.write(table, [first], *KEYED, "--sql", statement)
    hoodlet.write(table, [first | {"id": "b"}], "--sql", statement)
    (tmp_path / "more.csv").write_text("id,ts,town\n1.50,1,rio\n")
    hoodlet.run("write", table, "more.csv", "--sql", "SELECT id, ts, town AS city FROM source")
    assert hoodlet.read(table) == [
        {"id": "a", "ts": 1, "city": "ams", "due": 2},
        {"id": "b", "ts": 1, "city": "ams", "due": 2},
        {"id": "1.50", "ts": 1, "city": "rio", "due": None},
    ]


def test_the_result_must_fit_an_existing_table(hoodlet, table):
    hoodlet.write(table, rows("a/1/x"), *FLAGS)
    statement = "SELECT id, 2 AS ts, upper(v) AS w FROM source"
    assert "--evolve adds it" in refusal(hoodlet, table, statement)
    hoodlet.write(table, rows("b/0/y"), "--sql", statement, "--evolve")
    assert hoodlet.read(table) == [
        {"id": "a", "ts": 1, "v": "x", "w": None},
        {"id": "b", "ts": 2, "v": None, "w": "Y"},
    ]


def test_a_statement_can_mark_deletes_and_work_out_their_keys(hoodlet, table):
    statement = "SELECT lower(id) AS id, ts, v = 'gone' AS _hoodie_is_deleted FROM source"
    hoodlet.write(table, rows("A/1/x B/1/x C/1/x B/2/gone"), *FLAGS, "--sql", statement)
    hoodlet.write(table, [{"name": "C"}], "--op", "delete", "--sql", "SELECT lower(name) AS id FROM source")
    assert [row["id"] for row in hoodlet.read(table)] == ["a"]


def test_times_are_in_the_zone_that_the_table_remembers(hoodlet, table):
    statement = "SELECT id, ts, from_unixtime(ts, 'dd HH:mm') || ' ' || hour(to_timestamp(ts)) AS v FROM source"
    hoodlet.write(table, rows("a/0/x"), *FLAGS, "--sql", statement, "--timezone=-05:30")
    hoodlet.write(table, rows("b/3600/x"), "--sql", statement)
    assert [row["v"] for row in hoodlet.read(table)] == ["31 18:30 18", "31 19:30 19"]


def test_a_users_own_macro_outranks_sparks_function(hoodlet):
    script = "CREATE MACRO nvl(a, b) AS 'mine'; SELECT nvl(1, 2) AS a, nvl2(1, 2, 3) AS b"
    assert hoodlet.sql(script) == [{"a": "mine", "b": 2}]


def test_only_a_run_with_a_statement_loads_duckdb(hoodlet, table):
    def loads_duckdb(*flags):
        traced = hoodlet.run(
            "write", table, "-", *FLAGS, *flags, stdin=to_jsonl(rows("a/1/x")), env={"LD_DEBUG": "files"}
        )
        return "libduckdb" in traced.stderr

    assert not loads_duckdb()
    assert loads_duckdb("--sql", "FROM source")
