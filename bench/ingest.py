"""Kafka into a table: Hoodlet, then Spark Structured Streaming, and merely consuming the topic as the limit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench import hudi_rs_writer, shapes, trips
from bench.measure import MIB, Cost, cost_in_process, cost_of_command, folder_bytes, median_cost
from bench.report import markdown_table
from bench.rig import CORES, HUDI_RELEASE, SPARK_RUNS, SPARK_WARM_UPS, Rig
from harness.hoodlet import Hoodlet, command_line
from harness.process import ROOT
from harness.spark import Spark, as_text

RECORDS = 2_000_000
RECORDS_PER_COMMIT = 200_000

# Both sides get these, and each workload's `options`, under Hudi's own names.
TABLE_OPTIONS = {
    "hoodie.table.name": "trips",
    "hoodie.datasource.write.recordkey.field": "uuid",
    "hoodie.datasource.write.precombine.field": "ts",
    "hoodie.datasource.write.partitionpath.field": "city",
    "hoodie.parquet.compression.codec": "zstd",
    # No workload has a bloom index.
    "hoodie.parquet.bloom.filter.enabled": False,
    # Spark does not cluster unasked, and Hoodlet does.
    "hoodie.clustering.inline": False,
}

# Spark is spared all work that the result does not need.
SPARK_TUNING = {
    "hoodie.metadata.enable": False,
    "hoodie.embed.timeline.server": False,
    "hoodie.clean.automatic": False,
    "hoodie.archive.automatic": False,
    # bulk_insert writes a bloom filter regardless, so it gets the cheapest there is.
    "hoodie.bloom.index.filter.type": "SIMPLE",
    "hoodie.index.bloom.num_entries": 100,
    "hoodie.index.bloom.fpp": 0.5,
    # Hudi cannot choose dictionaries by column, and most of these columns hardly repeat.
    "hoodie.parquet.dictionary.enabled": False,
    "hoodie.parquet.small.file.limit": 0,
    "hoodie.datasource.compaction.async.enable": False,
    "hoodie.upsert.shuffle.parallelism": CORES,
    "hoodie.insert.shuffle.parallelism": CORES,
}
SPARK_KAFKA_TUNING = {
    "kafka.max.poll.records": 10_000,
    "kafka.receive.buffer.bytes": -1,
}


def kafka_source(topic: trips.Topic, per_commit: int) -> dict[str, object]:
    return {
        "kafka.bootstrap.servers": topic.brokers,
        "subscribe": topic.name,
        "startingOffsets": "earliest",
        # Spark rounds each partition's share down, which would leave a few records for one more commit.
        "maxOffsetsPerTrigger": per_commit + trips.TOPIC_PARTITIONS,
        **SPARK_KAFKA_TUNING,
    }


@dataclass(frozen=True)
class Outcome:
    name: str
    cost: Cost
    table: Path | None = None


def hoodlet_outcome(rig: Rig, topic: trips.Topic, costs: Sequence[Cost]) -> Outcome:
    return Outcome("Hoodlet", median_cost(costs), rig.root / f"{topic.name}-hoodlet")


@dataclass(frozen=True)
class Ingestion:
    title: str
    options: Mapping[str, object]
    keys: int | None = None
    records: int = RECORDS
    per_commit: int = RECORDS_PER_COMMIT
    columns: list[shapes.Column] | None = None
    """None for trips."""
    is_scaled: bool = True
    has_hudi_rs: bool = False

    def scaled(self, rig: Rig, count: int) -> int:
        return rig.scaled(count) if self.is_scaled else count

    def fill_topic(self, rig: Rig) -> trips.Topic:
        records = self.scaled(rig, self.records)
        if self.columns:
            return shapes.fill_topic(rig, records, self.columns)
        return trips.fill_topic(rig, records, self.keys and self.scaled(rig, self.keys))

    def run(self, rig: Rig) -> str:
        topic = self.fill_topic(rig)
        consume: list[str | Path] = [ROOT / "build/bench_consume", topic.brokers, topic.name, str(topic.records)]
        name = "Consuming only, by librdkafka"
        limit = Outcome(name, rig.median(name, lambda: cost_of_command(consume)))
        writers, checked = self.with_both(rig, topic)
        rig.kafka.delete_topic(topic.name)
        others = [*self.with_hudi_rs(rig, topic), limit]
        what = f"messages of {len(self.columns)} columns" if self.columns else "trips"
        keys = f" over {rig.scaled(self.keys):,} keys" if self.keys else ""
        summary = f"{topic.records:,} {what}{keys}, {rig.scaled(self.per_commit):,} a commit. {checked}"
        return f"### {self.title}\n\n{summary}\n\n{tabulate(rig, topic.records, writers, others)}"

    def with_both(self, rig: Rig, topic: trips.Topic) -> tuple[list[Outcome], str]:
        """Hoodlet, then Spark if it is to run; and a sentence on Java's check of their tables."""
        costs = rig.costs("Hoodlet", lambda: self.run_hoodlet(rig, topic))
        writers = [hoodlet_outcome(rig, topic, costs)]
        checked = "The rows were not checked."
        if rig.with_spark or rig.with_check:
            with rig.start_spark() as spark:
                if rig.with_spark:
                    by_spark = self.with_spark(rig, spark, topic)
                    # A machine drifts, and our runs are short, so they lie on both sides of Spark's.
                    costs += rig.costs("Hoodlet", lambda: self.run_hoodlet(rig, topic), runs=rig.runs + 1)
                    writers = [hoodlet_outcome(rig, topic, costs), by_spark]
                if rig.with_check:
                    expected = trips.expected_digest(spark, topic)
                    for table in filter(None, (writer.table for writer in writers)):
                        trips.check_table(spark, table, expected, topic.schema)
                    checked = f"Java Hudi found the {expected['rows']:,} expected rows in each table."
        return writers, checked

    def run_hoodlet(
        self, rig: Rig, topic: trips.Topic, *more_flags: str, launcher: Sequence[str] = (), name: str = "hoodlet"
    ) -> Cost:
        flags = ["--brokers", topic.brokers, "--topic", topic.name, "--schema", topic.schema, "--until-caught-up"]
        flags += ["--max-offsets-per-trigger", str(self.scaled(rig, self.per_commit)), *more_flags]
        for key, value in as_text({**TABLE_OPTIONS, **self.options}).items():
            flags += ["-o", f"{key}={value}"]
        return cost_of_command([*launcher, *command_line("ingest", rig.empty_folder(f"{topic.name}-{name}"), *flags)])

    def with_hoodlet(self, rig: Rig, topic: trips.Topic) -> Outcome:
        return hoodlet_outcome(rig, topic, rig.costs("Hoodlet", lambda: self.run_hoodlet(rig, topic)))

    def with_hudi_rs(self, rig: Rig, topic: trips.Topic) -> list[Outcome]:
        writer = hudi_rs_writer.program() if self.has_hudi_rs and rig.with_spark and not self.columns else None
        if not writer:
            return []
        table = rig.empty_folder(f"{topic.name}-hudi-rs")
        sizes = topic.records, self.keys and rig.scaled(self.keys), rig.scaled(self.per_commit)
        options = {"hoodie.parquet.compression.codec": "zstd", **self.options}
        cost = hudi_rs_writer.cost_of_writing(writer, table, *sizes, options)
        return [Outcome(hudi_rs_writer.NAME, cost, table)]

    def with_spark(self, rig: Rig, spark: Spark, topic: trips.Topic) -> Outcome:
        table = rig.root / f"{topic.name}-spark"
        source = kafka_source(topic, self.scaled(rig, self.per_commit))
        options = {**TABLE_OPTIONS, **SPARK_TUNING, **self.options}

        def once() -> Cost:
            # The sink waits five seconds for a missing table before it makes one, so that is done off the clock.
            spark.write(rig.empty_folder(table.name), [], topic.schema, options | {"hoodie.allow.empty.commit": False})
            sink = as_text(options | {"checkpointLocation": rig.empty_folder("checkpoint")})
            job = {"table": str(table), "source": as_text(source), "schema": topic.schema, "options": sink}
            return cost_in_process(spark.request("jvm_pid"), lambda: spark.request("stream", **job))

        return Outcome(f"Spark with Hudi {HUDI_RELEASE}", rig.median("Spark", once, SPARK_WARM_UPS, SPARK_RUNS), table)


def tabulate(rig: Rig, records: int, writers: Sequence[Outcome], others: Sequence[Outcome]) -> str:
    """`writers` is Hoodlet, then Spark if it ran."""
    spark = writers[1].cost if rig.with_spark else None

    def rate(seconds: float, spark_seconds: float | None) -> str:
        return f"{round(records / seconds, -2):,.0f}" + (f" ({spark_seconds / seconds:.1f}x)" if spark_seconds else "")

    rows = [
        [
            each.name,
            rate(each.cost.cpu_s, spark.cpu_s if spark else None),
            rate(each.cost.wall_s, spark.wall_s if spark else None),
            f"{each.cost.peak_bytes / MIB:,.0f}",
            f"{folder_bytes(each.table) / MIB:,.0f}" if each.table else "",
            str(len(Hoodlet(rig.root).commits(each.table))) if each.table else "",
        ]
        for each in [*writers, *others]
    ]
    header = ["", "Records per CPU-second", "Records per second", "Peak memory, MiB", "Table, MiB", "Commits"]
    return markdown_table(header, rows)


APPEND = Ingestion(
    "Append, by bulk_insert",
    {"hoodie.datasource.write.table.type": "COPY_ON_WRITE", "hoodie.datasource.write.operation": "bulk_insert"},
    has_hudi_rs=True,
)
APPEND_BY_INSERT = Ingestion(
    "Append, by insert",
    {"hoodie.datasource.write.table.type": "COPY_ON_WRITE", "hoodie.datasource.write.operation": "insert"},
)
BUCKET_UPSERT = Ingestion(
    "Merge-on-read upserts: two buckets, compacting every five commits",
    {
        "hoodie.datasource.write.table.type": "MERGE_ON_READ",
        "hoodie.datasource.write.operation": "upsert",
        "hoodie.index.type": "BUCKET",
        "hoodie.bucket.index.num.buckets": 2,
        "hoodie.compact.inline": True,
        "hoodie.compact.inline.max.delta.commits": 5,
    },
    keys=500_000,
)
SIMPLE_UPSERT = Ingestion(
    "Merge-on-read upserts: simple index, compacting every five commits",
    {
        "hoodie.datasource.write.table.type": "MERGE_ON_READ",
        "hoodie.datasource.write.operation": "upsert",
        "hoodie.index.type": "SIMPLE",
        "hoodie.compact.inline": True,
        "hoodie.compact.inline.max.delta.commits": 5,
    },
    keys=500_000,
)
COW_UPSERT = Ingestion(
    "Copy-on-write upserts: simple index",
    {
        "hoodie.datasource.write.table.type": "COPY_ON_WRITE",
        "hoodie.datasource.write.operation": "upsert",
        "hoodie.index.type": "SIMPLE",
    },
    keys=500_000,
)
WIDE = replace(
    APPEND,
    title="Append of wide rows",
    records=150_000,
    per_commit=15_000,
    columns=shapes.keyed() + shapes.measures(197),
)
NESTED = replace(
    APPEND,
    title="Append of nested messages",
    records=1_000_000,
    per_commit=100_000,
    columns=shapes.keyed() + shapes.NESTED,
)
HOT_KEYS = replace(SIMPLE_UPSERT, title="Merge-on-read upserts of a few hot keys", keys=100)
