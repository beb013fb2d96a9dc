"""Java Hudi sees what DELETE, UPDATE and INSERT did to a table of its own, even against the ordering values."""

import pytest

from harness.rows import sorted_rows


def row(key, ts, n):
    return {"id": key, "ts": ts, "city": "oslo", "n": n}


@pytest.mark.parametrize("kind", ["COPY_ON_WRITE", "MERGE_ON_READ"])
@pytest.mark.parametrize("release", [pytest.param("0.15.0", marks=pytest.mark.soak), "1.2.0"])
def test_java_reads_the_changes(hoodlet, spark_with_hudi, table, release, kind):
    spark = spark_with_hudi(release)
    options = {
        "hoodie.datasource.write.table.type": kind,
        "hoodie.datasource.write.recordkey.field": "id",
        "hoodie.datasource.write.precombine.field": "ts",
        "hoodie.datasource.write.partitionpath.field": "city",
    }
    spark.write(table, [row(key, 5, 1) for key in "abcd"], "id string, ts long, city string, n int", options)
    script = """
        update t set ts = 9, n = 2 where id in ('a', 'b', 'c');
        update t set ts = 1, n = null where id = 'a';
        delete from t where id = 'b';
        update t set n = n + 1 where id = 'c';
        insert into t values ('e', 1, 'oslo', 4)"""
    hoodlet.sql(script, t=table)
    expected = sorted_rows([row("a", 1, None), row("c", 9, 3), row("d", 5, 1), row("e", 1, 4)])
    assert hoodlet.read(table) == expected
    assert sorted_rows(spark.read(table)) == expected
