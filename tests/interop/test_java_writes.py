"""Java Hudi takes over a table that Hoodlet wrote, and hands it back."""

import pytest

MERGE_ON_READ = ["mor-simple-partitioned", "mor-simple-flat", "mor-bucket-partitioned"]


def assert_both_read_the_model(subject, spark):
    assert spark.read(subject.path) == subject.model.rows()
    assert subject.hoodlet.read(subject.path) == subject.model.rows()


@pytest.mark.parametrize("subject", ["cow-simple-partitioned", "cow-bucket-flat", *MERGE_ON_READ], indirect=True)
def test_taking_turns_to_upsert_leaves_one_row_for_each_key(subject, spark):
    for _ in range(3):
        subject.upsert()

    subject.upsert_with_java(spark)
    assert_both_read_the_model(subject, spark)

    subject.upsert()
    assert_both_read_the_model(subject, spark)


@pytest.mark.parametrize("subject", MERGE_ON_READ, indirect=True)
def test_each_side_compacts_the_others_logs(subject, hoodlet, spark):
    for _ in range(3):
        subject.upsert()
    subject.upsert_with_java(spark)

    spark.compact(subject.path)
    assert spark.read(subject.path, read_optimized=True) == subject.model.rows()
    assert hoodlet.read(subject.path, "--read-optimized") == subject.model.rows()

    subject.upsert()
    subject.upsert_with_java(spark)
    hoodlet.run("compact", subject.path)
    assert spark.read(subject.path, read_optimized=True) == subject.model.rows()

    subject.upsert_with_java(spark)
    assert_both_read_the_model(subject, spark)
