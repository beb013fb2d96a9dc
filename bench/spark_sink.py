"""One Structured Streaming job on one standalone cluster, ending in each of hoodlet.spark's sinks and in Hudi's own."""

from contextlib import ExitStack, closing
from functools import partial

from bench import trips
from bench.ingest import BUCKET_UPSERT, RECORDS_PER_COMMIT, SPARK_TUNING, TABLE_OPTIONS, kafka_source
from bench.measure import Cost, cost_in_trees
from bench.report import markdown_table
from bench.rig import HUDI_RELEASE, SPARK_RUNS, SPARK_SETTINGS, SPARK_WARM_UPS, Rig, progress
from harness.hoodlet import Hoodlet
from harness.spark import NO_JOL_ATTACH, Spark, as_text, class_path
from harness.spark_cluster import WORKERS, SparkCluster

RECORDS = 1_000_000
KEYS = 250_000
JARS = ["spark-kafka"]
JVM = ("-XX:+UseParallelGC",)
HUDI_SINK = f"The sink of Hudi {HUDI_RELEASE}"
# The first and the last get the same DataFrame, from Spark's from_json.
SINKS = {"hoodlet.spark, given rows": "rows", "hoodlet.spark, given messages": "messages", HUDI_SINK: "hudi"}


def start_spark(rig: Rig, running: ExitStack) -> tuple[Spark, list[int]]:
    """With the processes from which all of the cluster's descend."""
    cluster = SparkCluster(rig.empty_folder("cluster"))
    running.callback(cluster.stop)
    cluster.start()
    settings = {
        **SPARK_SETTINGS,
        "spark.master": cluster.url,
        "spark.default.parallelism": WORKERS,
        "spark.sql.shuffle.partitions": WORKERS,
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.driver.memory": "2g",
        "spark.executor.memory": "3g",
        "spark.executor.extraClassPath": class_path(HUDI_RELEASE, JARS),
        "spark.executor.extraJavaOptions": " ".join([*JVM, *NO_JOL_ATTACH]),
    }
    spark = running.enter_context(closing(Spark(HUDI_RELEASE, rig.empty_folder("spark"), settings, JVM, JARS)))
    spark.request("jvm_pid")
    return spark, [spark.pid, *(daemon.process.pid for daemon in cluster.daemons)]


def run(rig: Rig) -> str:
    topic = trips.fill_topic(rig, rig.scaled(RECORDS), rig.scaled(KEYS))
    options = {**TABLE_OPTIONS, **BUCKET_UPSERT.options}
    tables = {name: rig.root / f"sink-{sink}" for name, sink in SINKS.items() if rig.with_spark or name != HUDI_SINK}
    checked = "The rows were not checked."
    with ExitStack() as running:
        spark, roots = start_spark(rig, running)

        def stream(name: str) -> Cost:
            table = rig.empty_folder(tables[name].name)
            given = options | SPARK_TUNING if name == HUDI_SINK else options
            if name == HUDI_SINK:  # Or it would wait five seconds for the table.
                spark.write(table, [], trips.SCHEMA, given | {"hoodie.allow.empty.commit": False})
            job = {
                "table": str(table),
                "source": as_text(kafka_source(topic, rig.scaled(RECORDS_PER_COMMIT))),
                "schema": trips.SCHEMA,
                "options": as_text(given | {"checkpointLocation": rig.empty_folder("checkpoint")}),
                "sink": SINKS[name],
            }
            return cost_in_trees(roots, lambda: spark.request("stream", **job))

        # In turns, or the first would pay for compiling the code that all use.
        for name in list(tables) * SPARK_WARM_UPS:
            progress(f"{name}, warming up: {stream(name)}")
        costs = {name: rig.median(name, partial(stream, name), 0, SPARK_RUNS) for name in tables}
        if rig.with_check:
            expected = trips.expected_digest(spark, topic)
            for table in tables.values():
                trips.check_table(spark, table, expected)
            checked = f"Java Hudi found the {expected['rows']:,} expected rows in each table."
    rig.kafka.delete_topic(topic.name)

    def rate(seconds: float, hudis: float | None) -> str:
        return f"{round(topic.records / seconds, -2):,.0f}" + (f" ({hudis / seconds:.1f}x)" if hudis else "")

    hudi = costs.get(HUDI_SINK)
    rows = [
        [
            name,
            rate(cost.cpu_s, hudi.cpu_s if hudi else None),
            rate(cost.wall_s, hudi.wall_s if hudi else None),
            str(len(Hoodlet(rig.root).commits(tables[name]))),
        ]
        for name, cost in costs.items()
    ]
    summary = f"{topic.records:,} trips over {rig.scaled(KEYS):,} keys, {rig.scaled(RECORDS_PER_COMMIT):,} a commit."
    figures = markdown_table(["", "Records per CPU-second", "Records per second", "Commits"], rows)
    return f"### Spark's sinks: merge-on-read upserts on a standalone cluster\n\n{summary} {checked}\n\n{figures}"
