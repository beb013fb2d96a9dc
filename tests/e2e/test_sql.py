"""Queries: tables and files under their names, every type on the way in and out, and failures."""

import json
import signal
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.java_tables import unzip
from harness.rows import META_COLUMNS, parse_jsonl, sorted_rows

TRIPS = [
    {"id": "a", "ts": 1, "city": "oslo", "fare": 10.0},
    {"id": "b", "ts": 1, "city": "oslo", "fare": 20.0},
    {"id": "c", "ts": 1, "city": "lima", "fare": 5.0},
]
TRIP_FLAGS = ("--key", "id", "--order-by", "ts", "--partition-by", "city")
WITHOUT_META = f"* EXCLUDE ({', '.join(META_COLUMNS)})"


@pytest.fixture
def trips(hoodlet, table):
    hoodlet.write(table, TRIPS, *TRIP_FLAGS, "--type", "mor")
    hoodlet.write(table, [{"id": "b", "ts": 2, "city": "oslo", "fare": 30.0}])
    return table


def test_a_query_sees_the_logs_merged(hoodlet, trips):
    assert hoodlet.sql("select city, count(*) n, avg(fare) mean from t group by city order by city", t=trips) == [
        {"city": "lima", "n": 1, "mean": 5.0},
        {"city": "oslo", "n": 2, "mean": 20.0},
    ]
    assert hoodlet.sql("select count(*) n from t", t=trips) == [{"n": 3}]


def test_the_meta_columns_come_first(hoodlet, trips):
    [row] = hoodlet.sql("select * from t where id = 'b'", t=trips)
    assert list(row) == [*META_COLUMNS, "id", "ts", "city", "fare"]
    assert row["_hoodie_commit_time"] == hoodlet.commits(trips)[1]


def test_every_kind_of_query_can_be_asked(hoodlet, trips):
    first, second = hoodlet.commits(trips)

    def fares(*flags):
        return [row["fare"] for row in hoodlet.sql("select fare from t order by id", *flags, t=trips)]

    assert fares("--as-of", first) == [10.0, 20.0, 5.0]
    assert fares("--read-optimized") == [10.0, 20.0, 5.0]
    assert fares("--begin", first) == [30.0]
    assert fares("--begin", first, "--end", second) == [30.0]


def test_every_column_type_passes_through_unchanged(hoodlet, table):
    schema = (
        "id long, flag boolean, i int, f float, d double, tiny decimal(4,1), small decimal(9,2), mid decimal(18,3), "
        "big decimal(38,10), day date, at timestamp, wall timestamp_ntz, s string, raw binary, "
        "place struct<name:string,tags:array<string>>, points array<struct<x:int,ys:array<long>>>, m map<string,double>"
    )

    def row(n):
        values = {
            "flag": n % 3 == 0,
            "i": -n,
            "f": n / 4,
            "d": n / 7,
            "tiny": f"-{n % 999}.5",
            "small": f"{n}.25",
            "mid": f"-{n}000000000.125",
            "big": f"{n}00000000000000000000.0000000001",
            "day": f"{1900 + n % 200}-03-01",
            "at": f"{1900 + n % 200}-03-01T01:02:03.000004Z",
            "wall": "2024-03-01T01:02:03.000004",
            "s": "é上"[: n % 3] + "x" * (n % 17),
            "raw": "AP8A" * (n % 7),
            "place": {"name": None if n % 4 == 0 else f"p{n}", "tags": [f"tag number {k}" for k in range(n % 4)]},
            "points": [None if k == 2 else {"x": k, "ys": [n, None][: k + 1]} for k in range(n % 6)],
            "m": {f"k{k}": None if k == 1 else k / 2 for k in range(n % 4)},
        }
        return {"id": n} | {name: v for k, (name, v) in enumerate(values.items()) if (n + k) % 11}

    hoodlet.write(table, map(row, range(9000)), "--schema", schema, "--key", "id")
    rows = hoodlet.sql(f"select {WITHOUT_META} from t", t=table)
    assert len(rows) == 9000
    assert sorted_rows(rows) == hoodlet.read(table)

    expected = [row(n) for n in range(9000)]
    assert hoodlet.sql(
        "select count(*) filter (s = 'xxx') short, count(place.name) named, sum(len(points))::long points,"
        " max(tiny)::varchar tiny, sum(small)::double small from t",
        t=table,
    ) == [
        {
            "short": sum(each.get("s") == "xxx" for each in expected),
            "named": sum(bool(each.get("place", {}).get("name")) for each in expected),
            "points": sum(len(each.get("points", [])) for each in expected),
            "tiny": "-0.5",
            "small": sum(float(each.get("small", 0)) for each in expected),
        }
    ]


def test_tables_written_by_java_give_their_expected_rows(hoodlet, shared, tmp_path):
    answers = sorted((shared / "tables").glob("*.expected.jsonl"))
    assert answers
    bindings, script, expected = [], "", []
    for answer in answers:
        name = answer.name.removesuffix(".expected.jsonl")
        unzip(name, tmp_path / name)
        bindings += ["-t", name]
        script += f"select '{name}' as _table, * from {name};\n"
        expected += [{"_table": name} | row for row in parse_jsonl(answer.read_text())]
    rows = parse_jsonl(hoodlet.run("sql", *bindings, stdin=script).stdout)
    assert sorted_rows({k: v for k, v in row.items() if k not in META_COLUMNS} for row in rows) == sorted_rows(expected)


RESULTS = {
    "(select sum(x) from (values (9223372036854775807), (9223372036854775807)) v(x))": 18446744073709551614,
    "[-5::hugeint]": [-5],
    "18446744073709551615::ubigint": 18446744073709551615,
    "12::decimal(38,0)": "12",
    "-0.5::decimal(3,2)": "-0.50",
    "[(-128)::tinyint]": [-128],
    "(-32768)::smallint": -32768,
    "255::utinyint": 255,
    "65535::usmallint": 65535,
    "4294967295::uinteger": 4294967295,
    "'340282366920938463463374607431768211455'::uhugeint": "340282366920938463463374607431768211455",
    f"'-{'9' * 50}'::bignum": "-" + "9" * 50,
    "'0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0'::uuid": "0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0",
    "'ff1e2d3c-0000-6978-0096-0000c3d2e1f0'::uuid": "ff1e2d3c-0000-6978-0096-0000c3d2e1f0",
    "time '01:02:03.5'": "01:02:03.5",
    "'01:02:03.123456789'::time_ns": "01:02:03.123456789",
    "timetz '01:02:03+05:30'": "01:02:03+05:30",
    "interval '14 months 3 days 4 hours'": "1 year 2 months 3 days 04:00:00",
    "'b'::enum('a', 'b')": "b",
    "'0101'::bit": "0101",
    "'2020-01-02 03:04:05'::timestamp_s": "2020-01-02T03:04:05.000000",
    "'2020-01-02 03:04:05.678'::timestamp_ms": "2020-01-02T03:04:05.678000",
    "'1969-12-31 23:59:59.123456789'::timestamp_ns": "1969-12-31T23:59:59.123456789",
    "timestamptz '2020-01-02 03:04:05'": "2020-01-02T03:04:05.000000Z",
    "['infinity'::date, '-infinity']": ["infinity", "-infinity"],
    "['infinity'::timestamp_s, '-infinity']": ["infinity", "-infinity"],
    "'-infinity'::timestamptz": "-infinity",
    "'infinity'::timestamp_ns": "infinity",
    "map {1: 'a', 2: null}": {"1": "a", "2": None},
    "map {date '2020-01-02': [1]}": {"2020-01-02": [1]},
    "[[1, null]::int[2], null, [3, 4]]": [[1, None], None, [3, 4]],
    "[null, union_value(s := 'x')::union(n int, s varchar)]": [None, {"n": None, "s": "x"}],
    "row(1, 'a')": {"v1": 1, "v2": "a"},
    "list_reverse([[1], [], [2, 3]])": [[2, 3], [], [1]],
    "'{\"a\": 1}'::json": '{"a": 1}',
    "'a' || chr(0) || 'b'": "a\0b",
    "'\\x00\\xff'::blob": "00ff",
    "null": None,
    "[]": [],
}


def test_every_result_type_comes_out_exactly_in_any_time_zone(hoodlet):
    script = "".join(f"select {expression} as v;\n" for expression in RESULTS)
    rows = parse_jsonl(hoodlet.run("sql", stdin=script, env={"TZ": "Asia/Tokyo"}).stdout)
    assert dict(zip(RESULTS, (row["v"] for row in rows), strict=True)) == RESULTS


@pytest.mark.parametrize("expression", ["1::variant", f"'{10**38}'::hugeint"])
def test_a_value_that_no_column_can_hold_is_refused_with_a_remedy(hoodlet, expression):
    message = hoodlet.run("sql", f"select {expression} as odd", status=1).stderr
    assert "column odd" in message
    assert "cast it to VARCHAR" in message


def test_columns_with_one_name_are_all_kept(hoodlet):
    assert hoodlet.sql("select 1 a, 2 a, 3 a") == [{"a": 1, "a_1": 2, "a_2": 3}]


def test_a_statement_that_the_parser_expands_still_runs(hoodlet, trips):
    assert hoodlet.sql("pivot (select city, fare from t) on city using max(fare)", t=trips) == [
        {"lima": 5.0, "oslo": 30.0}
    ]


def test_a_plan_has_a_row_for_each_line(hoodlet, trips):
    lines = [row["plan"].strip("│ ") for row in hoodlet.sql("explain analyze from t where city = 'lima'", t=trips)]
    assert "1 row" in lines
    assert "3 rows" not in lines


def test_a_long_ordered_result_keeps_its_order(hoodlet, trips):
    rows = hoodlet.sql("select range * 3 + ascii(id) - 97 as n from t, range(50000) order by n desc", t=trips)
    assert [row["n"] for row in rows] == list(reversed(range(150000)))


def test_backticks_quote_names_but_not_inside_strings_or_comments(hoodlet, trips):
    statement = (
        "select /* ` */ `id` as `a``\"b;`, '`;' s, $x$`'$x$ d, e'\\'`' e -- `\n from `my table` where `id` = 'a'"
    )
    assert hoodlet.sql(statement, **{"my table": trips}) == [{'a`"b;': "a", "s": "`;", "d": "`'", "e": "'`"}]


def test_names_and_paths_stay_text(hoodlet, tmp_path):
    folder = tmp_path / "city=x" / 'it\'s "odd"; --'
    hoodlet.write(folder, TRIPS, *TRIP_FLAGS)
    (folder.parent / "a[1]'.csv").write_text("city,n\noslo,7\n")
    (folder.parent / "a1'.csv").write_text("city,n\noslo,8\n")
    statement = "select distinct city, n from `it's \"odd\"; --` join `a[1]'` using (city)"
    rows = hoodlet.jsonl("sql", "-t", f"{folder}/", "-t", folder.parent / "a[1]'.csv", statement)
    assert rows == [{"city": "oslo", "n": 7}]


def test_tables_join_with_local_files(hoodlet, trips, tmp_path):
    (tmp_path / "cities.csv").write_text("city,code\noslo,007\nlima,051\n")
    opened = datetime(2020, 1, 2, tzinfo=UTC)
    pq.write_table(pa.table({"code": ["007"], "opened": [opened]}), tmp_path / "codes.parquet")
    expected = [{"id": name, "code": "007", "opened": "2020-01-02T00:00:00.000000Z"} for name in "ab"]
    statement = "select id, code, opened from events join {} using (city) join {} using (code) order by id"
    named = ("-t", "cities.csv", "-t", "c=codes.parquet")
    assert hoodlet.jsonl("sql", "-t", trips, *named, statement.format("cities", "c")) == expected
    assert hoodlet.jsonl("sql", "-t", trips, statement.format("'cities.csv'", "'codes.parquet'")) == expected


def test_a_file_keeps_its_order_after_a_query_on_a_table(hoodlet, trips, tmp_path):
    pq.write_table(pa.table({"n": range(200000)}), tmp_path / "numbers.parquet", row_group_size=5000)
    rows = hoodlet.sql("select -1 n from t where id = 'a'; select n from 'numbers.parquet'", t=trips)
    assert [row["n"] for row in rows] == list(range(-1, 200000))


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["-t", "nowhere", "select 1"], 1, "nowhere"),
        (["-t", "nothing.csv", "select 1"], 1, "nothing.csv: No such file"),
        (["-t", "events", "-t", "EVENTS=events", "select 1"], 2, "two tables are called EVENTS"),
        (["-t", "t=", "select 1"], 2, "lacks a table"),
        (["-t", "events", "select fair from events"], 1, '"fare"'),
        (["-t", "events", "select * from event"], 1, 'Did you mean "events"'),
        (["selec 1"], 1, 'syntax error at or near "selec"'),
        (["select 'open"], 1, "unterminated"),
        ([" -- nothing"], 2, "the statement is empty"),
        (["select excel_text(1, '0')"], 1, "excel extension"),
        (["begin"], 1, "no transactions"),
    ],
)
def test_a_mistake_gets_one_line(hoodlet, trips, arguments, status, words):
    result = hoodlet.run("sql", *arguments, status=status)
    assert words in result.stderr
    assert result.stderr.count("\n") == 1
    assert "\\n" not in result.stderr
    assert result.stdout == ""


def test_extensions_are_never_fetched(hoodlet):
    settings = hoodlet.sql("select value from duckdb_settings() where name like 'auto%_known_extensions'")
    assert settings == [{"value": "false"}] * 2


def test_a_damaged_file_is_named_as_read_names_it(hoodlet, trips):
    [damaged] = (trips / "lima").glob("*.parquet")
    damaged.write_bytes(damaged.read_bytes()[:-20])
    result = hoodlet.run("sql", "-t", trips, "select sum(fare) from events", status=1)
    assert damaged.name in result.stderr
    assert "Invalid Input Error" not in result.stderr
    assert result.stdout == ""


def test_a_failure_after_the_first_rows_is_a_failure(hoodlet):
    statement = "select if(range < 400000, range, error('too far')) n from range(500000)"
    result = hoodlet.run("sql", "--threads", "1", statement, status=1)
    assert result.stdout.startswith('{"n":0}\n')
    assert "too far" in result.stderr


def test_a_sort_larger_than_memory_spills_and_leaves_nothing(hoodlet, tmp_path):
    spill = tmp_path / "spill"
    spill.mkdir()
    statement = (
        "create table wide as select range n, repeat('x', 100) || range s from range(1000000);"
        f"select count(*) > 0 has_spilled from duckdb_temporary_files() where starts_with(path, '{spill}');"
        "select n from (select n, s from wide order by s desc offset 999999)"
    )
    output = hoodlet.run("sql", "--memory", "192MiB", "--threads", "1", statement, env={"TMPDIR": str(spill)}).stdout
    assert parse_jsonl(output) == [{"has_spilled": True}, {"n": 0}]
    assert list(spill.iterdir()) == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_query_and_removes_its_private_folder(hoodlet, tmp_path, stop):
    spill = tmp_path / "spill"
    spill.mkdir()
    endless = "select 'started' s; select sum(hash(range)) from range(1000000000000)"
    run = hoodlet.spawn("sql", endless, env={"TMPDIR": str(spill)})
    run.wait_for_log("started")
    assert [folder.stat().st_mode & 0o777 for folder in spill.iterdir()] == [0o700]
    run.process.send_signal(stop)
    assert run.wait() == -stop
    assert list(spill.iterdir()) == []


def test_a_script_runs_up_to_its_first_error(hoodlet, trips):
    script = (
        "\ufeff-- totals; by city\r\n"
        "create macro twice(x) as 2 * x;\r\n"
        "select twice(fare) n\r\n  from events\r\n  where id = 'a'; select ';' n;\r\n"
        ".tables\r\n"
        "/* a\r\n comment; */\r\n"
        "select\r\n nothing;\r\n"
        "select 'never' n;\r\n"
    )
    result = hoodlet.run("sql", "-t", trips, stdin=script, status=1)
    assert parse_jsonl(result.stdout) == [{"n": 20.0}, {"n": ";"}, {"name": "events"}]
    assert "line 9 of the script" in result.stderr


def test_a_script_needs_no_last_semicolon_and_may_quit(hoodlet):
    assert json.loads(hoodlet.run("sql", stdin="select\n1 n").stdout) == {"n": 1}
    assert hoodlet.run("sql", stdin=".quit\nselect 1;").stdout == ""
    assert "UTF-16" in hoodlet.run("sql", stdin="s\0e\0l\0", status=1).stderr


def test_a_parquet_file_cannot_take_two_results(hoodlet):
    assert "one result" in hoodlet.run("sql", "select 1; select 2", "--output", "parquet", status=2).stderr
