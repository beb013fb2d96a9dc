"""Taking over what Spark wrote with its metadata table on, and handing it back."""

import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from harness.metadata_table import assert_java_finds_it_true, indexes
from harness.process import wait_until
from harness.rows import to_jsonl
from harness.spark import WRITE_DEFAULTS, Spark, as_text
from harness.streaming import numbered, rows
from harness.table_files import fingerprint

DDL = "id string, ts long, v string"
DROP = "--drop-metadata-indexes"
JOB = {
    "hoodie.table.name": "events",
    "hoodie.datasource.write.recordkey.field": "id",
    "hoodie.datasource.write.precombine.field": "ts",
    "hoodie.metadata.enable": True,
}
NAMED_KEYS = {
    "hoodie.datasource.write.keygenerator.class": "org.apache.hudi.keygen.ComplexKeyGenerator",
    "hoodie.datasource.write.partitionpath.field": "",
}
MERGE_ON_READ = {"hoodie.datasource.write.table.type": "MERGE_ON_READ"}
BLOOM_FILTERS = {"hoodie.metadata.index.bloom.filter.enable": True}
SECONDARY = {"hoodie.metadata.record.index.enable": True, "hoodie.metadata.index.secondary.column": "v"}


@pytest.mark.parametrize(
    ("release", "options", "key", "foreign"),
    [
        ("1.2.0", NAMED_KEYS | BLOOM_FILTERS, "id:7", "bloom_filters"),
        pytest.param("1.2.0", MERGE_ON_READ | SECONDARY, "7", "secondary_index_v", marks=pytest.mark.soak),
        pytest.param("0.15.0", MERGE_ON_READ | BLOOM_FILTERS, "7", "bloom_filters", marks=pytest.mark.soak),
    ],
)
def test_java_reads_without_a_dropped_index_and_builds_it_again(
    hoodlet, spark_with_hudi, table, release, options, key, foreign
):
    spark = spark_with_hudi(release)

    def check(row):
        [read] = spark.read(table, meta=True, options={"hoodie.metadata.enable": True})
        assert read.items() >= (rows(row)[0] | {"_hoodie_record_key": key}).items()
        assert_java_finds_it_true(spark, table)

    spark.write(table, rows("7/1/x"), DDL, JOB | options)
    made = indexes(table)
    before = fingerprint(table)
    assert foreign in hoodlet.run("write", table, "-", stdin=to_jsonl(rows("7/2/y")), status=1).stderr
    assert fingerprint(table) == before

    hoodlet.write(table, rows("7/2/y"), DROP)
    assert indexes(table) == made - {foreign}
    check("7/2/y")

    spark.write(table, rows("7/3/z"), DDL, JOB | options)
    assert indexes(table) == made
    check("7/3/z")


@pytest.mark.soak
def test_a_killed_streaming_job_is_taken_over_and_handed_back(hoodlet, kafka, stream_of, table, tmp_path):
    topic = kafka.create_topic(partitions=2)
    sent = numbered("k", 100)
    source = {"kafka.bootstrap.servers": kafka.brokers, "subscribe": topic}

    def send(start, end):
        for partition in range(2):
            kafka.produce(topic, sent[start + partition : end : 2], partition)

    def run_job(spark, name, reading, writing):
        sink = WRITE_DEFAULTS | JOB | {"hoodie.datasource.write.operation": "insert"} | writing
        sink["checkpointLocation"] = tmp_path / name
        spark.request("stream", table=str(table), source=as_text(source | reading), schema=DDL, options=as_text(sink))

    def start_spark(name):
        (tmp_path / name).mkdir()
        return closing(Spark("1.2.0", tmp_path / name, jars=["spark-kafka"]))

    send(0, 80)
    with start_spark("killed") as spark, ThreadPoolExecutor() as threads:
        jvm = spark.request("jvm_pid")
        job = threads.submit(run_job, spark, "first", {"startingOffsets": "earliest", "maxOffsetsPerTrigger": 4}, {})
        wait_until(lambda: job.done() or (tmp_path / "first/commits/0").exists(), "Spark's first batch", 300)
        time.sleep(random.uniform(0, 6))
        assert not job.done(), job.result()
        os.kill(jvm, signal.SIGKILL)
        assert job.exception()

    stream = stream_of("--topic", topic, "--op", "insert")
    assert "--from-spark-checkpoint" in stream.fail(status=2)
    print(stream.catch_up("--from-spark-checkpoint", tmp_path / "first").stderr)
    assert stream.rows() == sent[:80]

    send(80, 90)
    offsets = hoodlet.jsonl("describe", table)[0]["starting_offsets"]
    with start_spark("returned") as spark:
        identifier = {"hoodie.datasource.write.streaming.checkpoint.identifier": "second"}
        run_job(spark, "second", {"startingOffsets": offsets}, identifier)
        assert spark.read(table, options={"hoodie.metadata.enable": True}) == sent[:90]
        send(90, 100)
        stream.catch_up("-o", f"checkpointLocation={tmp_path / 'second'}")
        assert spark.read(table, options={"hoodie.metadata.enable": True}) == sent
