"""How long a message takes from its producer to a commit, at a steady rate."""

import json
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, TopicPartition

from bench import trips
from bench.report import markdown_table
from bench.rig import Rig
from harness.hoodlet import Hoodlet
from harness.kafka import Kafka
from harness.process import Background
from harness.streaming import read_extra

MESSAGES = 600_000
KEYS = 200_000
RATE = 20_000
TRIGGER = "200ms"
LOOK_PERIOD_S = 0.005
PATIENCE_S = 120


class Sighting(NamedTuple):
    time_ms: float
    offsets: list[int]  # The next to read in each partition.


def watch(table: Path, topic: str, messages: int, ingest: Background) -> list[Sighting]:
    """Each commit as a reader first finds it, until they hold all the messages."""
    deadline = time.monotonic() + messages / RATE + PATIENCE_S
    seen: set[Path] = set()
    sightings: list[Sighting] = []
    while not sightings or sum(sightings[-1].offsets) < messages:
        if ingest.process.poll() is not None or time.monotonic() > deadline:
            raise ChildProcessError(f"ingest did not commit every message:\n{ingest.log[-4000:]}")
        time.sleep(LOOK_PERIOD_S)
        for path in sorted(set(table.glob(".hoodie/timeline/*_*.deltacommit")) - seen):
            seen.add(path)
            offsets = json.loads(read_extra(path)["hoodlet.kafka.offsets"])[topic]["offsets"]
            sightings.append(Sighting(time.time() * 1000, [offsets[str(each)] for each in range(len(offsets))]))
    return sightings


def latencies_ms(kafka: Kafka, topic: str, sightings: list[Sighting]) -> list[float]:
    """Of every message, in rising order."""
    ends = sightings[-1].offsets
    committed_ms: list[list[float]] = [[] for _ in ends]
    for sighting in sightings:
        for times, end in zip(committed_ms, sighting.offsets, strict=True):
            times.extend([sighting.time_ms] * (end - len(times)))
    latencies: list[float] = []
    settings = kafka.client_settings() | {"group.id": topic, "enable.auto.commit": False}
    with closing(Consumer(settings)) as consumer:
        consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING) for partition in range(len(ends))])
        while (left := sum(ends) - len(latencies)) > 0:
            batch = consumer.consume(min(left, 10_000), PATIENCE_S)
            if not batch:
                raise TimeoutError(f"{left} messages of {topic} did not arrive")
            for message in batch:
                partition, offset = message.partition(), message.offset()
                if message.error() or partition is None or offset is None:
                    raise KafkaException(message.error())
                latencies.append(committed_ms[partition][offset] - message.timestamp()[1])
    return sorted(latencies)


def run(rig: Rig) -> str:
    messages = rig.scaled(MESSAGES)
    topic = rig.kafka.create_topic(partitions=trips.TOPIC_PARTITIONS)
    source = ("--brokers", rig.kafka.brokers, "--topic", topic)
    table_flags = ("--schema", trips.SCHEMA, "--key", "uuid", "--order-by", "ts", "--partition-by", "city")
    with closing(Hoodlet(rig.empty_folder("latency"))) as hoodlet:
        table = hoodlet.folder / "trips"
        ingest = hoodlet.spawn("ingest", table, *source, *table_flags, "--type", "mor", "--trigger", TRIGGER)
        ingest.wait_for_log("reading ")
        start_ms = time.time() * 1000
        hoodlet.spawn("generate", "trips", "-n", messages, "--keys", rig.scaled(KEYS), "--rate", RATE, *source)
        sightings = watch(table, topic, messages, ingest)
        if ingest.terminate() != 0:
            raise ChildProcessError(f"ingest failed:\n{ingest.log[-4000:]}")
    latencies = latencies_ms(rig.kafka, topic, sightings)
    rig.kafka.delete_topic(topic)

    shares = {"Median": 0.5, "90th percentile": 0.9, "99th percentile": 0.99, "Longest": 1}
    figures = [f"{latencies[round(share * (len(latencies) - 1))]:,.0f}" for share in shares.values()]
    seconds = (sightings[-1].time_ms - start_ms) / 1000
    summary = f"{messages:,} trips sent at {RATE:,} a second, in {len(sightings)} commits over {seconds:.1f} s."
    report = markdown_table(["", *shares], [["From producer to commit, ms", *figures]])
    return f"### Latency: merge-on-read upserts with --trigger {TRIGGER}\n\n{summary}\n\n{report}"
