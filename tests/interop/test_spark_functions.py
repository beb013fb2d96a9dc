"""The functions that Hoodlet adds to DuckDB give what Spark's give."""

import pytest

TIMES = [
    "2024-03-01 16:30:05",
    "2024-03-10 02:30:00",  # Clocks in New York skip this time,
    "2024-11-03 01:30:00",  # and show this one twice.
    "1969-12-31 23:59:59",
    "2024-02-30 00:00:00",
    "soon",
    "",
]
LOOSE_TIMES = [" 2024-3-1 ", "2024-03", "2024-03-01T23:30:00.1234567Z", "2024-03-01 23:30:00-08:00", "2024-03-01 7:05"]
DOCUMENTS = [
    '{"a": {"b": [1, {"c": "é\\n"}], "d e": true}, "n": 1.5, "z": null, "l": [{"x": "p"}, {"x": "q"}]}',
    '{"a": "text", "n": 9007199254740993, "l": [{"x": "p"}]}',
    '{"a": ',
    "[1, 2]",
]
PATHS = ["$", "$.a", "$.a.b[1].c", "$.a.b[5]", "$.a['d e']", "$.n", "$.z", "$.A", "$[0]", "$.l[*].x"]
PATTERN = "yy/M/d D E EEEE MMM MMMM hh:mm a k K ss.SSS XXX Z"

# Values of the column x, and expressions on it that both dialects spell alike.
CASES = [
    (
        [0, -1, 1709310605, 1730611800],
        [
            "from_unixtime(x)",
            "from_unixtime(x, 'yyyyMMddHH')",
            "from_unixtime(x / 7)",
            "from_unixtime(cast(x AS string))",
            "unix_micros(to_timestamp(x))",
            "unix_millis(timestamp_seconds(x))",
            "unix_seconds(timestamp_millis(x))",
            "unix_millis(timestamp_micros(x))",
            "to_date(timestamp_seconds(x))",
            f"date_format(timestamp_millis(x), '{PATTERN}')",
            "nvl(x, 5)",
            "nvl2(x, 'some', 'none')",
        ],
    ),
    (
        TIMES,
        [
            "unix_timestamp(x)",
            "to_unix_timestamp(to_date(x))",
            "unix_timestamp(cast(to_timestamp(x) AS timestamp))",
            "unix_micros(from_utc_timestamp(x, 'Asia/Kolkata'))",
            "unix_micros(to_utc_timestamp(x, '+08:00'))",
        ],
    ),
    (
        TIMES + LOOSE_TIMES,
        ["to_date(x)", "unix_micros(to_timestamp(x))", "date_format(x, 'yyyy-MM-dd HH:mm:ss.SSSSSS')"],
    ),
    (
        ["20240301163000", "20241399256161", "202403011630"],
        [f"{name}(x, 'yyyyMMddHHmmss')" for name in ("unix_timestamp", "to_date")],
    ),
    (["01/Mar/2024:23:30:00 -0800"], ["unix_micros(to_timestamp(x, 'dd/MMM/yyyy:HH:mm:ss Z'))"]),
    (DOCUMENTS, [f"get_json_object(x, {{paths[{index}]}})" for index in range(len(PATHS))]),
    (
        ["www.example.com", "", "a..b"],
        [
            *(f"substring_index(x, '.', {count})" for count in (2, -1, -2, 0, 9, -9)),
            "size(split(x, 'e'))",
            "startswith(x, 'w')",
            "endswith(x, 'b')",
            "rlike(x, 'ex.m')",
            "regexp_like(x, '^a')",
        ],
    ),
]


def query(values, expressions, quote):
    def literal(value):
        return quote(value) if isinstance(value, str) else f"cast({value} AS bigint)"

    listed = ", ".join(f"({number}, {literal(value)})" for number, value in enumerate(values))
    columns = ", ".join(f"{each} AS c{number}" for number, each in enumerate(expressions))
    columns = columns.format(paths=[quote(path) for path in PATHS])
    return f"SELECT {columns} FROM (VALUES {listed}, (-1, NULL)) t(n, x) ORDER BY n"


def by_case(results, values, expressions):
    return {
        (expression, value): row[f"c{number}"]
        for value, row in zip([None, *values], results, strict=True)
        for number, expression in enumerate(expressions)
    }


@pytest.mark.parametrize("zone", ["America/New_York", "+05:30"])
def test_functions_mean_what_they_mean_in_spark(hoodlet, spark, zone):
    # By default Spark fails on text that only the parser of its older releases would take.
    settings = {"spark.sql.session.timeZone": zone, "spark.sql.legacy.timeParserPolicy": "CORRECTED"}
    ours, theirs = {}, {}
    for values, expressions in CASES:
        statement = query(values, expressions, lambda text: "'" + text.replace("'", "''") + "'")
        ours |= by_case(hoodlet.sql(statement, "--timezone", zone), values, expressions)
        statement = query(values, expressions, lambda text: "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'")
        theirs |= by_case(spark.sql(statement, settings), values, expressions)
    assert ours == theirs


def test_maps_and_empty_lists_are_counted_and_exploded_as_in_spark(hoodlet, spark):
    statement = "SELECT size({}) AS entries, explode_outer({}) AS item"
    assert hoodlet.sql(statement.format("map {'a': 1, 'b': 2}", "[]::INT[]")) == spark.sql(
        statement.format("map('a', 1, 'b', 2)", "cast(array() AS array<int>)")
    )
