"""Messages of other shapes than a trip, so that no gain is peculiar to trips."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass

from confluent_kafka import Producer

from bench import trips
from bench.rig import Rig, progress
from harness.hoodlet import command_line
from harness.process import environment


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    value: str
    """In DuckDB's SQL, of the message's number `i`."""


def random(salt: int, limit: int) -> str:
    return f"(hash(i, {salt}) % {limit})::bigint"


def keyed(partitions: int = 4, keys: int | None = None) -> list[Column]:
    """The key, ordering and partition columns, named as a trip's."""
    key = random(0, keys) if keys else "i"
    return [
        Column("uuid", "string", f"md5({key}::varchar)"),
        Column("ts", "long", "1709251200000 + i"),
        Column("city", "string", f"'city-' || hash({key}) % {partitions}"),
    ]


def measures(count: int) -> list[Column]:
    """Small numbers, prices, labels, ids and sparse columns, by turns."""
    kinds: list[tuple[str, Callable[[int], str]]] = [
        ("int", lambda salt: random(salt, 1000)),
        ("double", lambda salt: f"{random(salt, 1_000_000)} / 100"),
        ("string", lambda salt: f"'label-' || {random(salt, 20)}"),
        ("string", lambda salt: f"'user-' || {random(salt, 10_000_000)}"),
        ("long", lambda salt: f"if({random(salt, 10)} = 0, i, null)"),
    ]
    return [Column(f"c{n}", kinds[n % 5][0], kinds[n % 5][1](n + 1)) for n in range(count)]


NESTED = [
    Column(
        "customer",
        "struct<name: string, address: struct<street: string, zip: int>>",
        f"{{name: 'user-' || {random(1, 1_000_000)}, "
        f"address: {{street: 'street-' || {random(2, 5000)}, zip: {random(3, 99_999)}}}}}",
    ),
    Column(
        "items",
        "array<struct<sku: string, count: int, price: double>>",
        f"[{{sku: 'sku-' || hash(i, n) % 10000, count: 1 + n, price: hash(n, i) % 10000 / 100}} "
        f"for n in range({random(4, 6)})]",
    ),
    Column("tags", "array<string>", f"['tag-' || hash(i + n) % 50 for n in range({random(5, 4)})]"),
]


def fill_topic(rig: Rig, records: int, columns: list[Column]) -> trips.Topic:
    name = rig.kafka.create_topic(partitions=trips.TOPIC_PARTITIONS)
    progress(f"Producing {records:,} messages of {len(columns)} columns")
    values = ", ".join(f"{column.value} as {column.name}" for column in columns)
    command = command_line("sql", f"select {values} from range({records}) numbers(i)", "--output", "jsonl")
    producer = Producer(rig.kafka.client_settings() | {"max.in.flight": 1, "queue.buffering.max.messages": 0})
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment()) as generator:
        assert generator.stdout
        for number, line in enumerate(generator.stdout):
            producer.produce(name, line.rstrip(), partition=number % trips.TOPIC_PARTITIONS)
            if number % 50_000 == 0:
                producer.flush()
    producer.flush()
    schema = ", ".join(f"{column.name} {column.type}" for column in columns)
    return trips.checked(rig, trips.Topic(rig.kafka.brokers, name, records, schema))
