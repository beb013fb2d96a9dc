"""A real Kafka broker on the loopback interface."""

import itertools
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from confluent_kafka import KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec
from confluent_kafka.cimpl import NewPartitions, NewTopic

from harness.process import JAVA_HOME, LOOPBACK, QUICK_JVM, Background, free_ports, installed
from harness.rows import Row

# A row is sent as JSON, text as UTF-8 and None as a tombstone.
Value = Row | str | bytes | None


class Keyed(NamedTuple):
    """A message with a Kafka key."""

    key: str | bytes
    value: Value


class Kafka:
    """One broker that is its own controller. It keeps its port and its data from `stop` to the next `start`."""

    def __init__(
        self,
        folder: Path,
        jvm_options: Sequence[str] = QUICK_JVM,
        more_listeners: Sequence[str] = (),
        more_settings: dict[str, Any] | None = None,
    ) -> None:
        port, controller_port = free_ports(2)
        self.brokers = f"{LOOPBACK}:{port}"
        self.admin = AdminClient(self.client_settings() | {"reconnect.backoff.max.ms": 100})
        self._folder = folder
        self._server: Background | None = None
        self._topic_numbers = itertools.count()
        self._java: list[str | Path] = [JAVA_HOME / "bin/java", "-Xmx768m", *jvm_options]
        self._java += ["-Djava.net.preferIPv4Stack=true", "-cp", installed("jars/kafka") / "*"]
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{LOOPBACK}:{controller_port}",
            "controller.listener.names": "CONTROLLER",
            "listeners": ",".join(
                [f"PLAINTEXT://{self.brokers}", f"CONTROLLER://{LOOPBACK}:{controller_port}", *more_listeners]
            ),
            "log.dirs": folder / "data",
            "log.retention.ms": -1,
            "log.cleaner.dedupe.buffer.size": 4 << 20,
            "auto.create.topics.enable": "false",
            "group.initial.rebalance.delay.ms": 0,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            **(more_settings or {}),
        }
        self._settings_path = folder / "server.properties"
        self._settings_path.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        format_storage = ["kafka.tools.StorageTool", "format", "-t", "hoodlet-test-cluster-A", "-c"]
        formatting = Background([*self._java, *format_storage, self._settings_path], folder / "format.log")
        if formatting.wait() != 0:
            raise ChildProcessError(f"could not format Kafka's storage:\n{formatting.log}")

    def start(self) -> None:
        self._server = Background([*self._java, "kafka.Kafka", self._settings_path], self._folder / "kafka.log")
        self._server.wait_for_log("Kafka Server started")

    def stop(self) -> None:
        if self._server is not None:
            self._server.terminate()
            self._server = None

    def restart(self) -> None:
        self.stop()
        self.start()

    @property
    def pid(self) -> int:
        assert self._server is not None
        return self._server.process.pid

    def lose_log(self, topic: str) -> None:
        """While the broker is stopped, empties a topic's first partition, as a leader that had copied nothing would."""
        for file in (self._folder / "data" / f"{topic}-0").iterdir():
            if file.name != "partition.metadata":
                file.unlink()

    def client_settings(self) -> dict[str, Any]:
        return {"bootstrap.servers": self.brokers, "log_level": 2, "retry.backoff.ms": 10}

    def create_topic(self, name: str | None = None, partitions: int = 1, config: dict[str, str] | None = None) -> str:
        """Returns the topic's name, a fresh one unless given, once every partition has a leader."""
        name = name or f"topic-{next(self._topic_numbers)}"
        self.admin.create_topics([NewTopic(name, partitions, 1, config=config or {})])[name].result()
        self._wait_for_partitions(name, partitions)
        return name

    def add_partitions(self, topic: str, total: int) -> None:
        self.admin.create_partitions([NewPartitions(topic, total)])[topic].result()
        self._wait_for_partitions(topic, total)

    def delete_topic(self, topic: str) -> None:
        self.admin.delete_topics([topic])[topic].result()

    def end_offsets(self, topic: str) -> list[int]:
        """The next offset to be written, for each partition."""
        count = len(self.admin.list_topics(topic, timeout=30).topics[topic].partitions)
        partitions = [TopicPartition(topic, number) for number in range(count)]
        if not partitions:
            return []
        replies = self.admin.list_offsets({partition: OffsetSpec.latest() for partition in partitions})
        return [replies[partition].result().offset for partition in partitions]

    def produce(self, topic: str, messages: Iterable[Value | Keyed], partition: int = 0) -> None:
        """Appends the messages in order, and returns once the broker has them all."""
        # One request at a time keeps the order; idempotence would too, but takes half a second to start.
        producer = Producer(self.client_settings() | {"max.in.flight": 1, "queue.buffering.max.messages": 0})
        failures: list[KafkaError] = []
        for message in messages:
            key, value = message if isinstance(message, Keyed) else (None, message)
            payload = json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value
            producer.produce(
                topic, payload, key, partition, on_delivery=lambda error, _: failures.append(error) if error else None
            )
        producer.flush()
        if failures:
            raise KafkaException(failures[0])

    def _wait_for_partitions(self, topic: str, count: int) -> None:
        def ready() -> bool:
            try:
                return len(self.end_offsets(topic)) == count
            except KafkaException:
                return False

        assert self._server is not None
        self._server.wait_until(ready, f"leaders for {topic}")
