"""Spark and Hoodlet take turns on tables in S3 and HDFS."""

from contextlib import closing

import pytest

from harness.spark import TINY_JOBS, Spark
from harness.streaming import TABLE_FLAGS, rows


@pytest.fixture(scope="module")
def spark_on_stores(s3, tmp_path_factory):
    settings = {**TINY_JOBS, **s3.spark_settings()}
    with closing(Spark("1.2.0", tmp_path_factory.mktemp("spark-stores-"), settings, jars=["spark-s3"])) as spark:
        yield spark


@pytest.mark.parametrize("store", ["s3", pytest.param("hdfs", marks=pytest.mark.soak)], indirect=True)
@pytest.mark.parametrize("version", [9, pytest.param(6, marks=pytest.mark.soak)])
def test_spark_reads_our_table(spark_on_stores, hoodlet, store, version):
    table = store.new_table()
    flags = (*TABLE_FLAGS, "--partition-by", "v", "--type", "mor", "--table-version", version)
    hoodlet.write(table, rows("a/1/x b/1/y+é c/1/x"), *flags)
    hoodlet.write(table, rows("a/2/x"))
    hoodlet.run("compact", table)
    hoodlet.write(table, rows("b/3/y+é a/1/x"))
    hoodlet.write(table, rows("c/1/x"), "--op", "delete")
    assert spark_on_stores.read(table) == rows("a/2/x b/3/y+é")


@pytest.mark.soak
def test_each_writes_on_top_of_the_other(spark_on_stores, hoodlet, store):
    table = store.new_table()
    hoodlet.env.pop("HADOOP_USER_NAME", None)  # Both write under the login's name.
    hoodlet.write(table, rows("a/1/x b/1/x"), *TABLE_FLAGS, "--type", "mor")
    options = {"hoodie.datasource.write.table.type": "MERGE_ON_READ", "hoodie.datasource.write.operation": "upsert"}
    spark_on_stores.write(table, rows("a/2/y c/1/y"), "id string, ts long, v string", options)
    hoodlet.write(table, rows("c/2/z"))
    assert hoodlet.read(table) == spark_on_stores.read(table) == rows("a/2/y b/1/x c/2/z")
