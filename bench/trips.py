"""The benchmarks' data: a topic of generated trips, and Java's check that a table holds what the topic implies."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.rig import Rig, progress
from harness.hoodlet import Hoodlet, command_line
from harness.process import environment
from harness.rows import Row
from harness.spark import Spark

SCHEMA = (
    "uuid string, ts long, rider string, driver string, begin_lat double, begin_lon double, "
    "end_lat double, end_lon double, fare double, city string, status string"
)
COLUMNS = ", ".join(field.split()[0] for field in SCHEMA.split(","))
KEYS = ("--key", "uuid", "--order-by", "ts", "--partition-by", "city")
TOPIC_PARTITIONS = 4


@dataclass(frozen=True)
class Topic:
    brokers: str
    name: str
    records: int
    schema: str = SCHEMA


def digest(schema: str) -> str:
    """Any lost, repeated or altered cell changes it."""
    columns = ", ".join(name for name, *_ in map(str.split, schema.split(", ")) if not name.endswith(":"))
    return f"select count(*) as rows, cast(sum(cast(xxhash64({columns}) as decimal(38, 0))) as string) as hash"


DIGEST = digest(SCHEMA)


def checked(rig: Rig, topic: Topic) -> Topic:
    if (held := sum(rig.kafka.end_offsets(topic.name))) != topic.records:
        raise AssertionError(f"the topic holds {held:,} messages, not {topic.records:,}")
    return topic


def fill_topic(rig: Rig, records: int, keys: int | None, *more_flags: str) -> Topic:
    """With `keys` None, every trip has a key of its own."""
    topic = Topic(rig.kafka.brokers, rig.kafka.create_topic(partitions=TOPIC_PARTITIONS), records)
    progress(f"Producing {records:,} trips")
    flags = ["--seed", "1", "--brokers", topic.brokers, "--topic", topic.name, *(["--keys", str(keys)] if keys else [])]
    Hoodlet(rig.root).run("generate", "trips", "-n", records, *flags, *more_flags)
    return checked(rig, topic)


def load(table: Path, records: int, *flags: str) -> None:
    """Writes this many trips, each with a key of its own, in one commit."""
    progress(f"Loading {records:,} trips")
    generate = command_line("generate", "trips", "--seed", "1", "-n", records, "--keys", records)
    with subprocess.Popen(generate, stdout=subprocess.PIPE, env=environment()) as generator:
        write = command_line("write", table, "-", "--quiet", "--schema", SCHEMA, *KEYS, *flags)
        subprocess.run(write, stdin=generator.stdout, env=environment(), check=True)


def expected_digest(spark: Spark, topic: Topic) -> Row:
    """The digest of each key's latest trip, worked out from the topic by plain Spark SQL, without Hudi."""
    source = f"kafka.bootstrap.servers '{topic.brokers}', subscribe '{topic.name}'"
    spark.sql(f"create or replace temporary view messages using kafka options ({source})")
    trips = f"select from_json(cast(value as string), '{topic.schema}') as trip, offset from messages"
    latest = f"select max_by(trip, struct(trip.ts, offset)) as trip from ({trips}) group by trip.uuid, trip.city"
    return spark.sql(f"{digest(topic.schema)} from (select trip.* from ({latest}))")[0]


def check_table(spark: Spark, table: Path, expected: Row, schema: str = SCHEMA) -> None:
    found = spark.sql(f"{digest(schema)} from trips", {}, trips=table)[0]
    if found != expected:
        raise AssertionError(f"Java Hudi finds {found} in {table}, but the topic implies {expected}")
