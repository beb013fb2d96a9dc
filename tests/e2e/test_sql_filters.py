"""Filters that are passed to the scan skip files, and never change an answer."""

import random

import pytest

from harness.rows import parse_jsonl

SCHEMA = "id string, ts long, city string, n int, price decimal(6,2), day date, at timestamp, ok boolean, x double"
CITIES = ["Lima", "lima", "oslo", "10", "9"]

# After any definition or setting of the user's, a session passes no filters on.
NO_FILTERS = "set variable anything = 1;\n"

CONSTANTS = {
    "id": ["'k007'", "'k020'", "'k0'", "'k059'", "'K020' collate nocase", "null"],
    "city": [
        "'lima'",
        "'oslo'",
        "'10'",
        "'9'",
        "'m'",
        "''",
        "'LIMA' collate nocase",
        "'os' || 'lo'",
        "'lima'::varchar",
    ],
    "n": ["0", "7", "-3", "20", "7.0", "7.5", "6.6::int", "'7'", "'6.6'", "1e1", "3000000000", "true", "null"],
    "price": ["5", "5.25", "5.250", "5.255", "'5.254'", "5.25::float", "-1", "12345678.9", "5.254::decimal(4,2)"],
    "day": [
        "'2024-01-03'",
        "date '2024-01-05'",
        "'2024-01-03 10:00'",
        "timestamp '2024-01-03 10:00'",
        "'infinity'",
        "try_cast('x' as date)",
    ],
    "at": [
        "'2024-01-03 02:00'",
        "'2024-01-03 04:00:00+02'",
        "date '2024-01-04'",
        "timestamp '2024-01-03 02:00'",
        "timestamp '2024-01-03 04:00:00+02'",
        "'2024-01-03 02:00:00.4'::timestamp_s::timestamp",
        "'2024-01-03 09:00'::date",
    ],
    "ok": ["true", "false", "'1'", "1"],
    "x": ["3", "3.5", "14.5", "0.1", "-0.0", "20", "'nan'::double", "1e9"],
}

# {p} and {q} are conditions on `a` and `b`; {bare} has no qualifier.
QUERIES = [
    "select * from t where {bare}",
    "select * from t where {bare}",
    "select * from T as A where {p}",
    "select a.id from t a join u b on a.n = b.n + 1 where {p} and {q}",
    "select a.id, b.id from t a left join u b on a.n = b.n + 1 where {p} and {q}",
    "select a.id, b.id from t a right join u b on a.n = b.n + 1 where {p} and {q}",
    "select a.id, b.id from t a full join u b on a.n = b.n + 1 where {p} and {q}",
    "select a.id, b.id from t a left join u b on a.n = b.n + 1 and {p} where {q}",
    "select a.id, b.id from t a, t b where a.n = b.n + 1 and {p}",
    "select a.id, b.id from t a asof join (select distinct on (n) * from u order by n, id) b on a.n > b.n where {q}",
    "select a.id, b.n from t a asof join u b on a.n > b.n where b.n >= 7 and {p}",
    "select * from t a anti join u b on a.n = b.n + 1 where {p}",
    'select * from t a full join u b using (id, city, n, price, day, "at", ok, x) where {bare}',
    "select * from t a natural right join (select * replace (n + 1 as n) from u) b where {bare}",
    "select id from t where {bare} union all select id from t",
    "select id, (select count(*) from t) from t where {bare}",
    "select id from t a where exists (from u b where b.n = a.n + 1 and {q}) or {p}",
    "select id, (select count(*) from u b where {p}) from t a",
    "select id from t a where n not in (select n from u b where {q})",
    "with t as (select * replace (n + 5 as n, 'oslo' as city) from main.t) select * from t where {bare}",
    "with c as (select * from t where {bare}) select * from c union all select * from c",
    "with c as (select * from t where {bare}) select * from query_table('t')",
    "select * from (select * replace (n + 5 as n, 'oslo' as city) from t) t where {bare}",
    "select * from (select * from t order by id limit 20) a where {p}",
    "select * from u t, t u where t.n = u.n + 1 and t.city = 'oslo' and u.n < 20",
    "select n + 5 as n, 'oslo' as city from t where {bare}",
    "select n + 5 as m from t where m = 12 or {bare}",
    "select * from t a(m1, m2, m3, m4, m5, city, ts, id) where city >= 'k020' and id = 'oslo'",
    "select id, row_number() over (order by id) r from t qualify {bare}",
]


def make_rows(numbers, version):
    for i in numbers:
        n = (i // 2 + version * 11) % 30
        row = {
            "n": n,
            "price": f"{n / 4:.2f}",
            "day": f"2024-01-{n // 4 + 1:02}",
            "at": f"2024-01-{n // 4 + 1:02}T02:00:00Z",
            "ok": n < 10,
            "x": "NaN" if i % 13 == 0 else n / 2,
        }
        yield {"id": f"k{i:03}", "ts": version, "city": CITIES[i // 12]} | ({} if i >= 54 else row)


def comparison(chance, prefix):
    name = chance.choice(list(CONSTANTS))
    column = f'{prefix}"{chance.choice([name, name.upper()])}"'
    first, second = chance.choices(CONSTANTS[name], k=2)
    operator = chance.choice(["=", "=", "<", "<=", ">", ">=", "<>", "is distinct from", "is not distinct from"])
    return chance.choice(
        [
            f"{column} {operator} ({first})",
            f"({first}) {operator} {column}",
            f"{column} {chance.choice(['in', 'in', 'not in'])} ({first}, {second})",
            f"{column} between ({first}) and ({second})",
            f"({column} = ({first}) or {column} = ({second}))",
            f"{column} is {chance.choice(['null', 'not null'])}",
        ]
    )


def condition(chance, prefix):
    shape = chance.choice(["{}", "{}", "{}", "{} and {}", "({} or {})", "not ({})", "{} and ({} or {})"])
    return shape.format(*(comparison(chance, prefix) for _ in range(3)))


@pytest.mark.parametrize("kind", ["cow", "mor"])
def test_random_queries_give_the_same_answers_with_and_without_filters(hoodlet, table, kind):
    hoodlet.write(
        table, make_rows(range(60), 0), "--type", kind, "--schema", SCHEMA, "--key", "id", "--order-by", "ts",
        "--partition-by", "city",
    )  # fmt: skip
    hoodlet.write(table, make_rows([3, 20, 21], 1))
    chance = random.Random(kind)
    queries = [
        template.format(bare=condition(chance, ""), p=condition(chance, "a."), q=condition(chance, "b."))
        for template in QUERIES * 8 + QUERIES[:1] * 150
    ]
    script = "".join(f"select count(*) n, sum(hash(r)) digest from ({query}) r;\n" for query in queries)

    def answers(prelude):
        output = hoodlet.run("sql", "-t", f"t={table}", "-t", f"u={table}", stdin=prelude + script).stdout
        return list(zip(queries, parse_jsonl(output), strict=True))

    expected = answers(NO_FILTERS)
    assert sum(answer["n"] > 0 for _, answer in expected) > len(queries) / 2
    assert answers("") == expected


@pytest.fixture
def half_readable(hoodlet, table):
    """A query that opens the files of any partition but oslo fails."""
    hoodlet.write(table, make_rows(range(60), 0), "--schema", SCHEMA, "--key", "id", "--partition-by", "city")
    for path in table.glob("*/*.parquet"):
        if path.parent.name != "oslo":
            path.write_bytes(b"x" * path.stat().st_size)
    return table


def test_filters_keep_other_partitions_unread(hoodlet, half_readable):
    sources = [
        "t where city = 'oslo'",
        "t where 'oslo' = `CITY` and length(id) = 4",
        "t where city in ('oslo', 'rome')",
        "t where city = 'rome' or city = 'oslo'",
        "t where city > 'm'",
        "t where city between 'm' and 'p'",
        "t a left join range(1) r on false where a.city = 'oslo'",
        "(with c as (from t where city = 'oslo') from c)",
    ]
    script = "".join(f"select count(id) n from {source};" for source in sources)
    script += "copy (select count(id) n from t where city = 'oslo') to 'n.csv'; from 'n.csv'"
    assert hoodlet.sql(script, t=half_readable) == [{"n": 12}] * (len(sources) + 1)

    hoodlet.run("sql", "-t", f"t={half_readable}", f"{NO_FILTERS} select count(id) from {sources[0]}", status=1)


@pytest.mark.parametrize(
    ("script", "count"),
    [
        ("set default_collation = 'nocase'; select count(*) n from t where city = 'LIMA'", 24),
        ("create view v as from t; select (select count(*) from v) n from t where city = 'oslo' limit 1", 60),
        ("create macro m() as (select count(*) from t); select m() n from t where city = 'oslo' limit 1", 60),
    ],
)
def test_what_the_user_defines_or_sets_is_not_filtered_wrongly(hoodlet, table, script, count):
    hoodlet.write(table, make_rows(range(60), 0), "--schema", SCHEMA, "--key", "id", "--partition-by", "city")
    assert hoodlet.sql(script, t=table) == [{"n": count}]
