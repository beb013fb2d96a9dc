"""Java Hudi reads the tables that follow Debezium's events."""

from harness.debezium import UNAVAILABLE, change
from harness.rows import sorted_rows


def test_java_merges_logged_changes_as_we_do(spark, hoodlet, table):
    def apply(*events):
        lines = [change(op, position, {"id": key, "v": v, "day": day}) for op, position, key, v, day in events]
        flags = ("--format", "debezium", "--key", "id", "--partition-by", "day", "--type", "mor")
        hoodlet.write(table, lines, *flags, "--schema", "id int, v string, day date")

    apply(*(("c", key, key, "first", 0) for key in range(1, 5)))
    apply(("u", 10, 1, UNAVAILABLE, 0), ("d", 11, 2, None, None), ("u", 12, 3, "second", 0))
    apply(("u", 13, 3, UNAVAILABLE, 0), ("c", 3, 3, "first", 0), ("c", 2, 2, "first", 0))
    assert list(table.glob("*/.*.log.*"))
    ours = hoodlet.read(table)
    assert {row["id"]: (row["v"], row["_event_lsn"]) for row in ours} == {
        1: ("first", 10),
        3: ("second", 13),
        4: ("first", 4),
    }
    assert sorted_rows(spark.read(table)) == ours
