"""hoodlet.spark on a standalone cluster that loses executors and drivers; Java Hudi reads what is left."""

import datetime as dt
import json
import os
import signal
import sys
from contextlib import closing, suppress
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.process import LOOPBACK, QUICK_JVM, Background
from harness.rows import sorted_rows
from harness.spark import Spark, SparkError, as_text
from harness.spark_cluster import SparkCluster
from harness.table_files import committed_files, data_files, hidden_files

pytestmark = [pytest.mark.soak, pytest.mark.timeout(1800)]

SCHEMA = "id string, ts long, city string, at timestamp, fare decimal(9,2), tags array<string>, car struct<seats int>"
BUCKETS = {"key": "id", "order_by": "ts", "partition_by": "city", "index": "bucket", "buckets": 3}
WITH_METADATA = {"hoodie.metadata.enable": True, "hoodie.metadata.index.column.stats.enable": True}
KEEP_ALL = {"auto_clean": False}


@pytest.fixture
def cluster(tmp_path):
    (tmp_path / "cluster").mkdir()
    running = SparkCluster(tmp_path / "cluster")
    try:
        running.start()
        yield running
    finally:
        running.stop()


def trip(key, ts):
    return {
        "id": f"k{key:04}",
        "ts": ts,
        "city": f"c{key % 3}",
        "at": dt.datetime(2024, 5, 1, 12, 0, ts, tzinfo=dt.UTC),
        "fare": Decimal(key) / 4,
        "tags": ["x"] * (key % 3) or None,
        "car": {"seats": key % 7},
    }


def as_read(row):
    return row | {"at": row["at"].strftime("%Y-%m-%dT%H:%M:%S.000000Z"), "fare": f"{row['fare']:.2f}"}


class Job:
    def __init__(self, cluster, folder, tables, copies):
        self.cluster, self.folder, self.sent, self.batches, self.runs = cluster, folder, [], 0, []
        for name in ("traps", "source", "arriving"):
            (folder / name).mkdir()
        self.settings = {name: str(folder / name) for name in ("source", "checkpoint", "end")}
        self.settings |= {"schema": SCHEMA, "tables": tables, "copies": copies}

    def start(self, **more):
        spark = {
            "spark.master": self.cluster.url,
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.ui.enabled": "false",
            "spark.driver.extraJavaOptions": " ".join(QUICK_JVM),
            "spark.executor.extraJavaOptions": " ".join(QUICK_JVM),
            "spark.executorEnv.SINK_TRAPS": str(self.folder / "traps"),
            "spark.python.daemon.module": "harness.sink_job",
            "spark.default.parallelism": "2",
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            # So that a part's rows come in many batches of many pieces.
            "spark.sql.execution.arrow.maxRecordsPerBatch": "100",
            **more,
        }
        command = [sys.executable, "-m", "harness.sink_job", json.dumps(self.settings | {"spark": spark})]
        log = self.folder / f"driver-{len(self.runs)}.log"
        self.runs.append(Background(command, log, **self.cluster.env, SINK_TRAPS=str(self.folder / "traps")))

    def send(self, trap=None):
        """One batch. Returns once a process is held in `trap`."""
        if trap:
            (self.folder / "traps" / trap).touch()
        rows = [trip(key, self.batches) for key in range(self.batches * 200, self.batches * 200 + 1000)]
        table = pa.Table.from_pylist(rows)
        kinds = {"fare": pa.decimal128(9, 2), "car": pa.struct({"seats": pa.int32()})}
        table = table.cast(pa.schema((field.name, kinds.get(field.name, field.type)) for field in table.schema))
        pq.write_table(table, self.folder / "arriving/rows", row_group_size=100)
        (self.folder / "arriving/rows").rename(self.folder / f"source/{self.batches}.parquet")
        self.sent += rows
        self.batches += 1
        return trap and self.wait_for(trap)

    def wait_for(self, trap):
        held = self.folder / "traps" / f"{trap}.held"
        self.wait_until(held.exists, trap)
        return int(held.read_text())

    def wait_until(self, condition, what):
        self.runs[-1].wait_until(condition, what, timeout_s=600)

    def wait_for_batch(self, outcome):
        line = f"batch {self.batches - 1} {outcome}\n"
        self.wait_until(lambda: line in self.runs[-1].log, line)

    def release(self, trap):
        (self.folder / "traps" / f"{trap}.held").unlink()

    def kill_driver(self):
        """Its Python, which holds the table, and its JVM."""
        python = self.runs[-1].process.pid
        jvms = Path(f"/proc/{python}/task/{python}/children").read_text().split()
        self.runs[-1].kill()
        for jvm in jvms:
            with suppress(ProcessLookupError):
                os.kill(int(jvm), signal.SIGKILL)

    def close(self):
        for run in self.runs:
            run.kill()

    def finish(self):
        (self.folder / "end").touch()
        self.wait_until(lambda: self.runs[-1].process.poll() is not None, "the job's end")
        assert self.runs[-1].wait() == 0, self.runs[-1].log[-4000:]


def test_killed_executors_and_drivers_leave_each_row_once_and_no_stray_file(spark, cluster, tmp_path, hoodlet, request):
    upserted, appended, old, keyless = (tmp_path / name for name in ("upserted", "appended", "old", "keyless"))
    tables = {
        str(upserted): {**BUCKETS, **KEEP_ALL, "type": "mor", "compact_every": 3, "options": WITH_METADATA},
        str(appended): {"key": "id,ts", "partition_by": "city", "op": "bulk_insert", **KEEP_ALL},
    }
    job = Job(cluster, tmp_path, tables, {str(old): {**BUCKETS, "table_version": 6}, str(keyless): {}})
    request.addfinalizer(job.close)

    # A task that stalls with its files written is overtaken by a speculative twin.
    # The driver then dies between the table's commit and the checkpoint's.
    job.start(**{"spark.speculation": "true", "spark.speculation.quantile": "0.5"})
    (tmp_path / "traps/committed").touch()
    job.send("written")
    job.wait_for("committed")
    job.kill_driver()
    job.release("written")
    job.release("committed")
    job.start()
    job.wait_for_batch("skipped skipped")

    for trap in ("written", "compacted"):
        os.kill(job.send(trap), signal.SIGKILL)
        job.wait_for_batch("written written")
        job.release(trap)

    job.send("written")
    assert hidden_files(upserted)
    job.kill_driver()
    job.release("written")
    job.start()
    job.wait_for_batch("written written")
    job.send()
    job.finish()

    actions = [entry["action"] for entry in hoodlet.timeline(upserted)]
    assert actions == ["deltacommit"] * 3 + ["commit", "rollback"] + ["deltacommit"] * 2
    everything = sorted_rows(map(as_read, job.sent))
    latest = sorted_rows({row["id"]: as_read(row) for row in job.sent}.values())
    assert spark.read(upserted, options={"hoodie.metadata.enable": False}) == latest
    for table, expected in ((upserted, latest), (old, latest), (appended, everything), (keyless, everything)):
        assert spark.read(table, options={"hoodie.metadata.enable": True}) == expected, table
        assert data_files(table) == committed_files(table)
        assert not hidden_files(table)
        hoodlet.run("verify", table)


def test_a_topic_is_written_in_order_and_without_a_warning_for_each_message(kafka, topic, tmp_path):
    sent = [{"id": f"k{number % 50}", "ts": 1, "city": "c", "v": number} for number in range(500)]
    kafka.produce(topic, sent)
    source = {"kafka.bootstrap.servers": kafka.brokers, "subscribe": topic, "startingOffsets": "earliest"}
    with closing(Spark("1.2.0", tmp_path, jars=["spark-kafka"])) as spark:

        def stream(name, sink, options):
            table, schema = tmp_path / name, "id string, ts long, city string, v long"
            given = as_text({"key": "id", "checkpointLocation": tmp_path / f"{name}-checkpoint", **options})
            spark.request("stream", table=str(table), source=source, schema=schema, options=given, sink=sink)
            return spark.read(table)

        for sink in ("rows", "messages"):
            upserts = {"order-by": "ts", "index": "bucket", "buckets": 2}
            assert stream(f"{sink}-upserted", sink, upserts) == sorted_rows(sent[-50:])
            assert stream(f"{sink}-appended", sink, {"op": "insert"}) == sorted_rows(sent)
        assert "UninterruptibleThread" not in spark.log_path.read_text()

        kafka.produce(topic, [{"id": "late", "ts": "soon"}])
        with pytest.raises(
            SparkError, match=f"InputError: bad message in topic {topic}, partition 0, offset 500: .*soon"
        ):
            stream("messages-upserted", "messages", upserts)
