"""How Hoodlet's own costs change with the threads that it has, and with the size of its work."""

import os
from dataclasses import replace

from bench import shapes
from bench.ingest import APPEND, SIMPLE_UPSERT, Ingestion
from bench.measure import MIB, Cost, cost_in_process, median_cost
from bench.report import markdown_table
from bench.rig import CORES, Rig

ROWS = 400_000
KEYS = 40_000
PARTITIONS = 4


def by_threads(rig: Rig, ingestion: Ingestion) -> list[str]:
    """The two take turns. Beside one thread the broker has a core to itself; beside two it takes from theirs."""
    topic = ingestion.fill_topic(rig)
    costs: dict[int, list[Cost]] = {1: [], 2: []}
    broker_s = []
    for _round in range(1 + rig.runs):
        for threads, runs in costs.items():

            def once(threads: int = threads, runs: list[Cost] = runs) -> None:
                # A service has a thread of its own, whatever --threads says.
                cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:threads]))
                pinned = ["/usr/bin/taskset", "--cpu-list", cores]
                runs.append(ingestion.run_hoodlet(rig, topic, "--threads", str(threads), launcher=pinned))

            broker_s.append(cost_in_process(rig.kafka.pid, once).cpu_s)
    rig.kafka.delete_topic(topic.name)
    one, two, broker = (
        sorted(each)[(len(each) - 1) // 2]
        for each in ([cost.wall_s for cost in costs[1][1:]], [cost.wall_s for cost in costs[2][1:]], broker_s[3::2])
    )
    allowed = two - (broker / 2 if CORES <= 2 else 0)
    return [ingestion.title, f"{one:.2f}", f"{two:.2f}", f"{broker:.2f}", f"{one / allowed:.2f}x"]


def threads(rig: Rig) -> str:
    rows = [by_threads(rig, ingestion) for ingestion in (APPEND, SIMPLE_UPSERT)]
    header = ["", "One thread, s", "Two threads, s", "The broker's CPU, s", "Gain, allowing for the broker"]
    return f"### Two threads against one\n\n{markdown_table(header, rows)}"


def tenfold(rig: Rig) -> str:
    """The cases take turns, as they may differ less than a machine drifts."""
    cases = {
        f"{rig.scaled(ROWS):,} rows, {rig.scaled(KEYS):,} keys, {PARTITIONS} partitions": (ROWS, KEYS, PARTITIONS),
        "Ten times the rows": (10 * ROWS, KEYS, PARTITIONS),
        "Ten times the keys": (ROWS, 10 * KEYS, PARTITIONS),
        "Ten times the partitions": (ROWS, KEYS, 10 * PARTITIONS),
    }
    ingestion = replace(SIMPLE_UPSERT, per_commit=ROWS // 10)
    topics = {
        name: shapes.fill_topic(rig, rig.scaled(rows), shapes.keyed(partitions, rig.scaled(keys)) + shapes.measures(8))
        for name, (rows, keys, partitions) in cases.items()
    }
    costs: dict[str, list[Cost]] = {name: [] for name in cases}
    for _round in range(1 + rig.runs):
        for name, topic in topics.items():
            costs[name].append(ingestion.run_hoodlet(rig, topic))
    for topic in topics.values():
        rig.kafka.delete_topic(topic.name)
    medians = {name: median_cost(runs[1:]) for name, runs in costs.items()}
    record_ns = {name: cost.cpu_s / topics[name].records * 1e9 for name, cost in medians.items()}
    base_ns = next(iter(record_ns.values()))
    rows = [
        [name, f"{record_ns[name]:,.0f}", f"{record_ns[name] / base_ns:.2f}x", f"{cost.peak_bytes / MIB:,.0f}"]
        for name, cost in medians.items()
    ]
    table = markdown_table(["", "CPU a record, ns", "Against the first", "Peak memory, MiB"], rows)
    return f"### Ten times the size\n\n{ingestion.title}; {rig.scaled(ingestion.per_commit):,} a commit.\n\n{table}"
