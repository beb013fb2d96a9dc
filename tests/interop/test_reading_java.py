"""Java Hudi writes, and every kind of query gives what Java's own gives."""

import pytest

from harness.model import History
from harness.rows import sorted_rows

SCHEMA = "id string, ts long, region string, fare double, _hoodie_is_deleted boolean"
WRITE = "hoodie.datasource.write."
KEYS = {
    f"{WRITE}recordkey.field": "id",
    f"{WRITE}precombine.field": "ts",
    f"{WRITE}partitionpath.field": "region",
    f"{WRITE}operation": "upsert",
}


def incremental(begin, end):
    keys = {"query.type": "incremental", "read.begin.instanttime": begin, "read.end.instanttime": end}
    return [part for key, value in keys.items() for part in ("-o", f"hoodie.datasource.{key}={value}")]


@pytest.mark.parametrize("table_type", [pytest.param("COPY_ON_WRITE", marks=pytest.mark.soak), "MERGE_ON_READ"])
@pytest.mark.parametrize(
    "release", [*(pytest.param(old, marks=pytest.mark.soak) for old in ("0.15.0", "1.0.2")), "1.2.0"]
)
def test_a_seeded_history_answers_as_in_java(hoodlet, table, spark_with_hudi, release, table_type):
    spark = spark_with_hudi(release)
    history = History(7, lambda random: {"fare": random.randrange(10000) / 100}, ["north", "华东"])
    options = KEYS | {
        f"{WRITE}table.type": table_type,
        f"{WRITE}payload.class": "org.apache.hudi.common.model.DefaultHoodieRecordPayload",
        "hoodie.compact.inline": table_type == "MERGE_ON_READ",
        "hoodie.compact.inline.max.delta.commits": 3,
        # Updates then go to logs, and not into a small file that is rewritten anyway.
        "hoodie.parquet.small.file.limit": 0,
    }
    stale = []
    for _ in range(5):
        batch = history.next_batch()
        stale += [row for row in batch if history.model.get(row["id"]) != row]
        spark.write(table, batch, SCHEMA, options)

    assert hoodlet.read(table, "--meta") == spark.read(table, meta=True)
    assert hoodlet.read(table, "--read-optimized") == spark.read(table, read_optimized=True)
    commits = hoodlet.timeline(table)
    for commit in commits[1::2]:
        assert hoodlet.read(table, "--as-of", commit["instant"]) == spark.read(table, as_of=commit["instant"])
    bounds = [commit["instant" if release == "0.15.0" else "completed"] for commit in commits]
    for begin, end in [("000", bounds[1]), (bounds[0], bounds[2]), (bounds[-2], bounds[-1])]:
        changes = hoodlet.read(table, *incremental(begin, end))
        assert changes
        # Java merges only the files in the range, so it also returns updates that lost to an older file's row.
        assert changes == [row for row in spark.read(table, begin=begin, end=end) if row not in stale]


@pytest.mark.parametrize(
    "spelling",
    [
        {},
        {f"{WRITE}hive_style_partitioning": True, f"{WRITE}partitionpath.urlencode": True},
        {f"{WRITE}partitionpath.urlencode": True, f"{WRITE}drop.partition.columns": True},
    ],
    ids=["plain", "hive-encoded", "dropped"],
)
def test_a_filter_on_the_partition_column_loses_no_row(hoodlet, table, spark, spelling):
    regions = ["rome", "a/b", "a", "50% = half", None]
    rows = [{"id": str(number), "ts": 1, "region": region} for number, region in enumerate(regions)]
    spark.write(table, rows, "id string, ts long, region string", KEYS | spelling)

    assert hoodlet.read(table) == sorted_rows(rows)
    for row in rows:
        condition = "is null" if row["region"] is None else f"= '{row['region']}'"
        assert hoodlet.sql(f"select id, ts, region from t where region {condition}", t=table) == [row]

    (rome,) = table.glob("*rome/*.parquet")
    rome.unlink()
    assert hoodlet.sql("select id from t where region = 'a'", t=table) == [{"id": "2"}]
    assert rome.name in hoodlet.run("read", table, status=1).stderr


def test_schema_on_read_is_read_until_a_column_is_renamed(hoodlet, table, spark):
    on = {"hoodie.schema.on.read.enable": True, f"{WRITE}schema.allow.auto.evolution.column.drop": True}
    spark.sql(
        f"create table renamed (id string, n long) using hudi tblproperties (primaryKey = 'id') location '{table}'", on
    )
    spark.sql("insert into renamed values ('a', 1)", on)
    spark.sql("alter table renamed add columns (note string)", on)
    assert hoodlet.read(table) == [{"id": "a", "n": 1, "note": None}]

    spark.sql("alter table renamed rename column n to total", on)
    assert "columns total and n are one column, renamed" in hoodlet.run("read", table, status=1).stderr
