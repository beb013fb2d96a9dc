"""Java's statistics are wrong for some values. Queries that use its indexes must still give every row."""

import pytest

from harness.planning import USED, assert_same_rows_as_listing, conditions_on_every_column, spoil_groups_without

SCHEMA = (
    "id string, ts long, part string, n int, x double, price decimal(9,2), note string, day date, moment timestamp, "
    "ok boolean"
)
NAMES = ("n", "x", "price", "note", "day", "moment", "ok")
CELLS = {
    "a": (1, 1.5, "1.25", "apple", "2024-01-01", "2024-01-01T00:00:00.000001Z", False),
    "b": (20, 100.0, "-3.00", "z" * 5000, "1969-12-31", "1969-12-31T23:59:59.999999Z", False),
    "c": (None,) * 7,
}
LATER = {
    "b2": (21, "NaN", "7.00", "pear", "2024-02-02", "2024-03-01T00:00:00.000999Z", True),
    "a": (300, 2.5, "9999999.99", "\ufffd", "9999-12-31", "2025-01-01T00:00:00.000999Z", True),
    "a2": (2, 0.5, "0.01", "🚕", "2024-01-02", "2024-01-01T00:00:00.000002Z", False),
}
DOUBTFUL = ["x = 100", "x > 1000", "note = '🚕'", "note = '\ufffd'", "note > 'y'", "n = 300", "id = 'a2'", "id = 'b2'"]


def rows_of(cells, ts):
    return [{"id": key, "ts": ts, "part": key[0], **dict(zip(NAMES, each, strict=True))} for key, each in cells.items()]


@pytest.mark.soak
@pytest.mark.parametrize(
    ("release", "table_type"),
    [("0.12.2", "COPY_ON_WRITE"), ("0.15.0", "MERGE_ON_READ"), ("1.0.2", "MERGE_ON_READ"), ("1.2.0", "MERGE_ON_READ")],
)
def test_no_row_is_skipped_by_javas_indexes(hoodlet, spark_with_hudi, table, release, table_type):
    options = {
        "hoodie.datasource.write.table.type": table_type,
        "hoodie.datasource.write.recordkey.field": "id",
        "hoodie.datasource.write.precombine.field": "ts",
        "hoodie.datasource.write.partitionpath.field": "part",
        "hoodie.metadata.enable": True,
        "hoodie.metadata.index.column.stats.enable": True,
        "hoodie.metadata.record.index.enable": True,
        "hoodie.metadata.record.index.min.filegroup.count": 2,
        "hoodie.metadata.compact.max.delta.commits": 3,
    }
    spark = spark_with_hudi(release)
    spark.write(table, rows_of(CELLS, 1), SCHEMA, options)
    spark.write(table, rows_of(LATER, 2), SCHEMA, options)
    spark.write(table, rows_of({"a2": LATER["a2"], "a": LATER["a"]}, 3), SCHEMA, options)
    assert_same_rows_as_listing(hoodlet, table, [*conditions_on_every_column(hoodlet, table), *DOUBTFUL])
    assert hoodlet.jsonl("verify", table) == []
    assert spoil_groups_without(hoodlet, table, "id in ('a', 'c')")
    assert [row["id"] for row in hoodlet.sql("from t where ts = 1 and n is null", *USED, t=table)] == ["c"]
