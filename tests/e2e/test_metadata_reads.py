"""Scans that are planned from the metadata table skip what they can, and give the rows that a listing gives."""

import pytest

from harness.java_tables import properties, unzip
from harness.rows import parse_jsonl, sorted_rows

USED = ("-o", "hoodie.metadata.enable=true")
UNUSED = ("-o", "hoodie.metadata.enable=false")
JAVA_TABLES = [
    "v8_mor_trips_8i3u1d",
    "v9_mor_evo_promotion",
    *(
        pytest.param(name, marks=pytest.mark.soak)
        for name in (
            "v6_cow_trips",
            "v9_cow_timebasedkeygen_epochmillis",
            "v9_cow_txns_nonpart_meta",
            "v9_mor_nonpartitioned_rollback",
            "v9_mor_txns_complex_meta",
            "v9_mor_txns_simple_overwrite",
        )
    ),
]


def run_script(hoodlet, table, statements, *flags):
    result = hoodlet.run("sql", "-t", f"t={table}", *flags, stdin="".join(f"{each};\n" for each in statements))
    assert "metadata table" not in result.stderr
    return parse_jsonl(result.stdout)


def conditions_on_every_column(hoodlet, table):
    """Comparisons with each column's least and greatest value, where a bound that is off by one would show."""
    kinds = {row["column_name"]: row["column_type"] for row in hoodlet.sql("describe t", t=table)}
    plain = [name for name, kind in kinds.items() if not any(word in kind for word in ("STRUCT", "MAP", "["))]
    bounds = ", ".join(f"[min({name})::varchar, max({name})::varchar] as {name}" for name in plain)
    conditions = []
    for name, (least, greatest) in hoodlet.sql(f"select {bounds} from t", *UNUSED, t=table)[0].items():
        conditions += [f"{name} is null", f"{name} is not null"]
        if least is not None:
            low, high = ("'{}'::{}".format(each.replace("'", "''"), kinds[name]) for each in (least, greatest))
            conditions += [f"{name} <= {low}", f"{name} >= {high}", f"{name} in ({low}, {high})"]
    return conditions


def assert_same_rows_as_listing(hoodlet, table, conditions):
    statements = [
        f"select {number} as n, string_agg(_hoodie_commit_seqno order by _hoodie_commit_seqno) as found from t where {each}"
        for number, each in enumerate(conditions)
    ]
    planned, listed = (run_script(hoodlet, table, statements, *flags) for flags in (USED, UNUSED))
    assert len(listed) == len(conditions)
    assert {conditions[row["n"]]: row["found"] for row in planned} == {
        conditions[row["n"]]: row["found"] for row in listed
    }


def spoil_files_without(hoodlet, table, condition):
    """Overwrites the data of every file group in which no row meets the condition. Returns how many files."""
    names = hoodlet.sql(f"select _hoodie_file_name as name from t where {condition}", *UNUSED, t=table)
    needed = {row["name"].lstrip(".").split("_")[0] for row in names}
    files = [
        path for pattern in ("*.parquet", ".*.log.*") for path in table.rglob(pattern) if ".hoodie" not in path.parts
    ]
    spoilt = [path for path in files if path.name.lstrip(".").split("_")[0] not in needed]
    for path in spoilt:
        path.write_bytes(b"x" * path.stat().st_size)
    return len(spoilt)


@pytest.mark.parametrize("name", JAVA_TABLES)
def test_javas_indexes_give_the_rows_of_a_listing(hoodlet, shared, table, name):
    unzip(name, table)
    assert "files" in properties(table)["hoodie.table.metadata.partitions"]
    assert_same_rows_as_listing(hoodlet, table, conditions_on_every_column(hoodlet, table))


@pytest.mark.parametrize(
    ("name", "condition"),
    [
        ("v8_mor_trips_8i3u1d", "uuid = 'e96c4396-3fad-413a-a942-4cb36106d721'"),
        ("v8_mor_trips_8i3u1d", "driver >= 'driver-S'"),
        ("v9_mor_txns_complex_meta", "txn_id in ('TXN-001', 'TXN-404')"),
        ("v9_cow_txns_simple_meta", "amount > 5000"),
    ],
)
def test_files_that_javas_indexes_rule_out_are_not_opened(hoodlet, shared, table, name, condition):
    unzip(name, table)
    statement = f"from t where {condition}"
    expected = hoodlet.sql(statement, *UNUSED, t=table)
    assert expected
    assert spoil_files_without(hoodlet, table, condition)
    assert sorted_rows(hoodlet.sql(statement, *USED, t=table)) == sorted_rows(expected)
    hoodlet.run("sql", "-t", f"t={table}", statement, *UNUSED, status=1)
