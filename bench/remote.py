"""Ingestion into S3 and HDFS: its CPU beside that of a local table, and what a commit costs across a slow network."""

import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from bench import trips
from bench.ingest import APPEND, RECORDS, RECORDS_PER_COMMIT, SPARK_TUNING, TABLE_OPTIONS
from bench.measure import MIB, Cost, cost_of_command
from bench.report import markdown_table
from bench.rig import HUDI_RELEASE, SPARK_JVM, SPARK_SETTINGS, Rig, progress
from harness.hdfs import Hdfs
from harness.hoodlet import Hoodlet, command_line
from harness.proxy import Proxy, Reply, Request
from harness.s3 import S3
from harness.spark import Spark, as_text

DELAY_S = 0.03
SLOW_RECORDS_PER_COMMIT = 10_000
# Spark's first commits also compile its code, and both sides' first one makes the partitions.
SLOW_COMMITS = 4
SLOW_WARM_UPS = 2

OPTIONS = {**TABLE_OPTIONS, **APPEND.options}


@dataclass(frozen=True)
class CommitCost:
    requests: float
    seconds: float


def ingest_command(table: object, topic: trips.Topic, per_commit: int) -> list[str]:
    flags = ["--brokers", topic.brokers, "--topic", topic.name, "--schema", trips.SCHEMA, "--until-caught-up"]
    for key, value in as_text(OPTIONS).items():
        flags += ["-o", f"{key}={value}"]
    return command_line("ingest", str(table), *flags, "--max-offsets-per-trigger", per_commit)


def check_rows(rig: Rig, table: str, env: dict[str, str], topic: trips.Topic) -> None:
    hoodlet = Hoodlet(rig.root)
    hoodlet.env = env
    found = hoodlet.sql("select count(*) as n, count(distinct uuid) as keys from t", t=table)[0]
    if found != {"n": topic.records, "keys": topic.records}:
        raise AssertionError(f"{table} has {found}, not {topic.records} distinct rows")


def compare_cpu(rig: Rig, stores: Mapping[str, S3 | Hdfs]) -> str:
    topic = trips.fill_topic(rig, rig.scaled(RECORDS), None)
    per_commit = rig.scaled(RECORDS_PER_COMMIT)

    def on_disk() -> Cost:
        return cost_of_command(ingest_command(rig.empty_folder("trips"), topic, per_commit))

    def on_store(store: S3 | Hdfs) -> Cost:
        table = store.new_table()
        cost = cost_of_command(ingest_command(table, topic, per_commit), store.env())
        check_rows(rig, table, store.env(), topic)
        return cost

    costs = {"Local disk": rig.median("Local disk", on_disk)}
    for name, store in stores.items():
        # A run on HDFS is long, as its DataNode sleeps in half of all uploads.
        costs[name] = rig.median(name, partial(on_store, store), warm_ups=0, runs=1 if name == "HDFS" else None)
    rig.kafka.delete_topic(topic.name)
    rows = [
        [
            name,
            f"{round(topic.records / cost.cpu_s, -2):,.0f}",
            f"{costs['Local disk'].cpu_s / cost.cpu_s:.0%}",
            f"{round(topic.records / cost.wall_s, -2):,.0f}",
            f"{cost.peak_bytes / MIB:,.0f}",
        ]
        for name, cost in costs.items()
    ]
    header = ["", "Records per CPU-second", "Share of local", "Records per second", "Peak memory, MiB"]
    return f"{topic.records:,} trips, {per_commit:,} a commit.\n\n{markdown_table(header, rows)}"


def watch_commits(proxy: Proxy, ingest: Callable[[], object]) -> CommitCost:
    """From one completed file to the next, as the proxy sees them, so starting and stopping count for neither side."""
    ends: list[tuple[int, float]] = []

    def note_ends(request: Request, pass_on: Callable[[], Reply]) -> Reply:
        if request.completes_commit:
            ends.append((len(proxy.requests), time.monotonic()))
        return pass_on()

    proxy.rule = note_ends
    ingest()
    if len(ends) != SLOW_COMMITS:
        raise AssertionError(f"there were {len(ends)} commits, not {SLOW_COMMITS}")
    first, last = ends[SLOW_WARM_UPS - 1], ends[-1]
    measured = SLOW_COMMITS - SLOW_WARM_UPS
    return CommitCost((last[0] - first[0]) / measured, (last[1] - first[1]) / measured)


def commits_of_spark(rig: Rig, s3: S3, topic: trips.Topic) -> CommitCost:
    with closing(Proxy(s3.port)) as proxy:
        settings = {
            **SPARK_SETTINGS,
            **s3.spark_settings(proxy.port),
            "spark.hadoop.fs.s3a.directory.marker.retention": "keep",
        }
        with closing(
            Spark(HUDI_RELEASE, rig.empty_folder("spark"), settings, SPARK_JVM, ["spark-kafka", "spark-s3"])
        ) as spark:
            table = s3.new_table()
            options = {**SPARK_TUNING, **OPTIONS}
            spark.write(table, [], trips.SCHEMA, options | {"hoodie.allow.empty.commit": False})
            source = {
                "kafka.bootstrap.servers": topic.brokers,
                "subscribe": topic.name,
                "startingOffsets": "earliest",
                "maxOffsetsPerTrigger": topic.records // SLOW_COMMITS + trips.TOPIC_PARTITIONS,
            }
            sink = as_text(options | {"checkpointLocation": rig.empty_folder("checkpoint")})
            proxy.delay_s = DELAY_S
            job = {"table": table, "source": as_text(source), "schema": trips.SCHEMA, "options": sink}
            cost = watch_commits(proxy, lambda: spark.request("stream", **job))
    check_rows(rig, table, s3.env(), topic)
    return cost


def compare_commits(rig: Rig, stores: Mapping[str, S3 | Hdfs], s3: S3) -> str:
    per_commit = rig.scaled(SLOW_RECORDS_PER_COMMIT)
    topic = trips.fill_topic(rig, SLOW_COMMITS * per_commit, None)
    costs = {}
    for name, store in stores.items():
        with closing(Proxy(store.port, DELAY_S)) as proxy:
            command = ingest_command(store.new_table(), topic, per_commit)
            costs[f"Hoodlet on {name}"] = watch_commits(proxy, partial(cost_of_command, command, store.env(proxy.port)))
    if rig.with_spark:
        progress("Spark on S3")
        costs[f"Spark with Hudi {HUDI_RELEASE} on S3"] = commits_of_spark(rig, s3, topic)
    rig.kafka.delete_topic(topic.name)
    rows = [[name, f"{cost.requests:,.0f}", f"{cost.seconds:.2f}"] for name, cost in costs.items()]
    summary = f"Commits of {per_commit:,} trips, with {DELAY_S * 1000:.0f} ms added to each request."
    return f"{summary}\n\n{markdown_table(['', 'Requests a commit', 'Seconds a commit'], rows)}"


def run(rig: Rig) -> str:
    s3 = S3(rig.empty_folder("s3"))
    hdfs = Hdfs(rig.empty_folder("hdfs"), jvm_options=(), is_tuned_for_tests=False)
    stores: dict[str, S3 | Hdfs] = {"S3": s3, "HDFS": hdfs}
    try:
        s3.start()
        hdfs.start()
        return f"### Appending to S3 and HDFS\n\n{compare_cpu(rig, stores)}\n\n{compare_commits(rig, stores, s3)}"
    finally:
        s3.stop()
        hdfs.stop()
