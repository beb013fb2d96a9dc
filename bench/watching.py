"""What it costs to be watched, to wait for messages, and to run many pipelines in one process."""

import json
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

from confluent_kafka import Producer

from bench import trips
from bench.ingest import RECORDS, RECORDS_PER_COMMIT
from bench.measure import MIB, cost_in_process, cost_of_command
from bench.report import markdown_table
from bench.rig import Rig, progress
from harness.hoodlet import Hoodlet, command_line
from harness.monitor import Monitor, get
from harness.process import free_ports

TABLE = {"schema": trips.SCHEMA, "key": "uuid", "order-by": "ts", "partition-by": "city"}
TABLE_FLAGS = [f"--{name}={value}" for name, value in TABLE.items()]

PAIRS_PER_RUN = 5
BUSY_SCRAPE_PERIOD_S = 0.25
SCRAPE_PERIOD_S = 15
IDLE_S = 60
PIPELINES = 50
TRICKLE_S = 300
TRICKLE_RATE = 10


@contextmanager
def scraping(port: int, period_s: float) -> Iterator[list[str]]:
    """Asks for the metrics and the page's data meanwhile, and lists the metrics that came."""
    is_over = threading.Event()
    scrapes: list[str] = []

    def scrape() -> None:
        while not is_over.wait(period_s):
            with suppress(OSError):  # The run has not begun, or has ended.
                scrapes.append(get(port, "/metrics")[1])
                get(port, "/status.json")

    thread = threading.Thread(target=scrape)
    thread.start()
    try:
        yield scrapes
    finally:
        is_over.set()
        thread.join()


def metrics_cost(rig: Rig) -> str:
    topic = trips.fill_topic(rig, rig.scaled(RECORDS), None)
    flags = ["--brokers", topic.brokers, "--topic", topic.name, *TABLE_FLAGS, "--op=bulk_insert", "--until-caught-up"]
    flags.append(f"--max-offsets-per-trigger={rig.scaled(RECORDS_PER_COMMIT)}")
    (port,) = free_ports(1)

    def cpu_s(is_watched: bool) -> float:
        table = rig.empty_folder(f"watched-{is_watched}")
        command = command_line("ingest", table, *flags, "--threads=1", *[f"--metrics={port}"] * is_watched)
        cost = cost_of_command(command)
        progress(f"{'With' if is_watched else 'Without'} --metrics: {cost}")
        return cost.cpu_s

    # The machine drifts by far more than the difference, so the two runs of a pair run at once.
    cpu_s(False)
    with scraping(port, BUSY_SCRAPE_PERIOD_S) as scrapes, ThreadPoolExecutor(2) as pool:
        orders = [(number % 2 == 0, number % 2 == 1) for number in range(PAIRS_PER_RUN * rig.runs)]
        pairs = [dict(zip(order, pool.map(cpu_s, order), strict=True)) for order in orders]
    rig.kafka.delete_topic(topic.name)
    low, median, high = statistics.quantiles([pair[True] / pair[False] - 1 for pair in pairs], n=4)
    medians = [f"{statistics.median(pair[is_watched] for pair in pairs):.2f}" for is_watched in (False, True)]
    row = ["CPU-seconds", *medians, f"{median:+.1%}", f"{low:+.1%} to {high:+.1%}"]
    report = markdown_table(["", "Without", "With --metrics", "Median of pairs", "Their middle half"], [row])
    summary = f"{topic.records:,} trips appended, in {len(pairs)} pairs of runs with {len(scrapes)} scrapes."
    return f"### The cost of --metrics\n\n{summary}\n\n{report}"


def idle(rig: Rig) -> str:
    topic = trips.fill_topic(rig, 1000, None)
    seconds = IDLE_S * rig.scale
    with closing(Hoodlet(rig.empty_folder("idle"))) as hoodlet:
        source = ("--brokers", topic.brokers, "--topic", topic.name)
        monitor = Monitor(hoodlet.spawn("ingest", "trips", *source, *TABLE_FLAGS, "--type=mor", "--metrics=0"))
        monitor.wait_for({"messages_total{outcome=applied}": topic.records}, "trips")
        with scraping(monitor.port, SCRAPE_PERIOD_S):
            cost = cost_in_process(monitor.running.process.pid, lambda: time.sleep(seconds))
    rig.kafka.delete_topic(topic.name)
    row = ["Hoodlet", f"{cost.cpu_s / cost.wall_s:.2%}", f"{cost.peak_bytes / MIB:.0f}"]
    report = markdown_table(["", "Share of a core", "Memory, MiB"], [row])
    return f"### An idle pipeline\n\n{seconds:.0f} s without a message, with --metrics.\n\n{report}"


def trickle(rig: Rig, topics: list[str], lines: list[str]) -> None:
    producer = Producer(rig.kafka.client_settings())
    start_s = time.monotonic()
    for number, line in enumerate(lines):
        time.sleep(max(start_s + number / TRICKLE_RATE - time.monotonic(), 0))
        for topic in topics:
            producer.produce(topic, line, json.loads(line)["uuid"])
        producer.poll(0)
    producer.flush()


def many_pipelines(rig: Rig) -> str:
    topics = [rig.kafka.create_topic(partitions=trips.TOPIC_PARTITIONS) for _ in range(PIPELINES)]
    messages = rig.scaled(TRICKLE_S * TRICKLE_RATE)
    keys = max(messages // 2, 1)
    with closing(Hoodlet(rig.empty_folder("many"))) as hoodlet:
        lines = hoodlet.run("generate", "trips", "-n", messages, "--keys", keys).stdout.splitlines()
        for topic in topics:
            settings = TABLE | {"path": topic, "brokers": rig.kafka.brokers, "topic": topic, "type": "mor"}
            text = "".join(f"{name}={value}\n" for name, value in settings.items())
            (hoodlet.folder / f"{topic}.properties").write_text(text)
        monitor = Monitor(hoodlet.spawn("run", *(f"{topic}.properties" for topic in topics), "--metrics=0"))
        monitor.running.wait_until(lambda: monitor.get("/readyz")[0] == 200, "every pipeline to start")

        def work() -> None:
            trickle(rig, topics, lines)
            while any(each["messages"] < messages for each in monitor.status().values()):
                if (readiness := monitor.get("/readyz"))[0] != 200:
                    raise ChildProcessError(readiness[1])
                time.sleep(1)

        with scraping(monitor.port, SCRAPE_PERIOD_S):
            cost = cost_in_process(monitor.running.process.pid, work)
        commits = sum(each["commits"] for each in monitor.status().values())
        if monitor.running.terminate() != 0 or any(len(hoodlet.read(topic)) != keys for topic in topics):
            raise ChildProcessError(f"not every table has its {keys} rows:\n{monitor.running.log[-4000:]}")
    for topic in topics:
        rig.kafka.delete_topic(topic)
    row = ["hoodlet run", f"{cost.peak_bytes / MIB:.0f}", f"{cost.cpu_s / cost.wall_s:.1%}", f"{commits:,}"]
    report = markdown_table(["", "Peak memory, MiB", "Share of a core", "Commits"], [row])
    summary = (
        f"Each got {TRICKLE_RATE} trips a second for {messages / TRICKLE_RATE:.0f} s, and holds its {keys:,} rows."
    )
    return f"### {PIPELINES} pipelines in one process\n\n{summary}\n\n{report}"
