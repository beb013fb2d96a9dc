"""`--memory` holds as resident memory, whatever the size of the table or the backlog."""

import re
import statistics
from pathlib import Path

import pytest
from confluent_kafka import Producer

from bench import trips
from bench.measure import MIB, cost_of_command
from harness.hoodlet import command_line
from harness.streaming import numbered


def soak(*values):
    return pytest.param(*values, marks=[pytest.mark.soak, pytest.mark.timeout(3600)])


@pytest.mark.parametrize(("count", "limit_mib"), [(300_000, 128), soak(20_000_000, 512)])
def test_every_command_stays_within_its_memory(hoodlet, kafka, table, tmp_path, count, limit_mib):
    topic = kafka.create_topic(partitions=4)
    hoodlet.run(
        "generate", "trips", "-n", count, "--keys", count * 3 // 4, "--brokers", kafka.brokers, "--topic", topic
    )
    copy, exported = tmp_path / "copy", tmp_path / "rows.parquet"
    peaks = {}

    def measure(*arguments, output="/dev/null"):
        command = command_line(*arguments, "--memory", f"{limit_mib}MiB")
        cost = cost_of_command(["/bin/sh", "-c", 'exec "$@" > "$0"', output, *command])
        peaks[arguments[0]] = round(cost.peak_bytes / MIB)

    source = ("--brokers", kafka.brokers, "--topic", topic, "--until-caught-up", "--schema", trips.SCHEMA)
    measure("ingest", table, *source, *trips.KEYS, "--type", "mor", "--services=false")
    kafka.delete_topic(topic)
    measure("read", table, "--output", "parquet", output=exported)
    measure("sql", "-t", f"t={table}", "select count(distinct uuid), max(rider) from t")
    measure("verify", table)
    measure("write", copy, exported, *trips.KEYS)
    measure("compact", table)
    measure("cluster", table, "--sort-by", "fare")
    measure("diff", table, copy)
    for command in ("clean", "archive", "savepoint", "describe", "files", "timeline"):
        measure(command, table)
    print(peaks)
    assert {command: peak for command, peak in peaks.items() if peak > limit_mib} == {}


def produce_large(kafka, topic, count, ts):
    producer = Producer(kafka.client_settings() | {"compression.type": "zstd", "linger.ms": 1000, "max.in.flight": 1})
    for number in range(count):
        producer.produce(topic, f'{{"id":"{number}","ts":{ts},"v":"{"x" * 1000}"}}', None, number % 64)
        if number % 50_000 == 0:
            producer.flush()
    assert producer.flush() == 0


@pytest.mark.parametrize(("count", "commits"), [(19_200, 100), soak(2_000_000, 5000)])
def test_a_backlog_an_update_of_every_key_and_a_long_run_stay_level(hoodlet, kafka, stream_of, table, count, commits):
    topic = kafka.create_topic(partitions=64)
    stream = stream_of("--topic", topic, "--type", "mor", "--retain-commits", 10, "--group", "")
    catch_up = command_line(*stream.command, "--until-caught-up")
    peaks = []
    for ts in (1, 2):
        produce_large(kafka, topic, count, ts)
        peaks.append(cost_of_command(catch_up).peak_bytes)
    peaks.append(cost_of_command(command_line("compact", table)).peak_bytes)

    running = stream.start("--trigger", "1ms", "--max-offsets-per-trigger", 5)
    proc = Path(f"/proc/{running.process.pid}")

    def memory(field):
        return int(re.search(rf"{field}:\s*(\d+)", (proc / "status").read_text())[1]) * 1024

    # Services come and go, so each figure is the median of several.
    samples, step = [], commits // 100
    for done in range(step, commits + 1, step):
        updates = [row | {"id": str(done * 5 + n), "ts": 3} for n, row in enumerate(numbered("", 5 * step))]
        kafka.produce(topic, updates)
        running.wait_until(
            lambda done=done: sum(map(int, re.findall(r"commit \d+: (\d+) message", running.log))) == 5 * done,
            f"{done} commits",
        )
        samples.append((memory("VmRSS"), len(list((proc / "fd").iterdir()))))
    peaks.append(memory("VmHWM"))
    early, late = (
        [statistics.median(each) for each in zip(*part, strict=True)] for part in (samples[7:12], samples[-5:])
    )
    print([peak // MIB for peak in peaks], early, late)
    assert max(peaks) <= 512 * MIB
    assert hoodlet.sql("select count(*) n, min(ts) ts from t", t=table) == [{"n": count, "ts": 2}]
    # A short run has not warmed up by its first sample.
    assert commits < 5000 or (late[0] <= 1.1 * early[0] and late[1] <= early[1])
