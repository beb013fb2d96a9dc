"""How Hoodlet's own costs change with the threads that it has, and with the size of its work."""

import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from bench import shapes
from bench.ingest import APPEND, SIMPLE_UPSERT, Ingestion
from bench.measure import MIB, Cost, cost_in_process, median_cost
from bench.report import markdown_table
from bench.rig import CORES, Rig
from bench.trips import Topic
from harness.hoodlet import Hoodlet

PARTITIONS = 4
ROUNDS_PER_RUN = 2
TINY_COMMIT = 100


def with_tiny_commits(ingestion: Ingestion) -> Ingestion:
    """As many commits, with next to no rows: what remains is the start, the syncs and the exit."""
    commits = ingestion.records // ingestion.per_commit
    return replace(ingestion, records=commits * TINY_COMMIT, per_commit=TINY_COMMIT, is_scaled=False)


def compare_threads(rig: Rig, ingestion: Ingestion, topic: Topic, tiny_topic: Topic) -> list[float]:
    """The columns of the report, once. Beside one thread the broker has a core to itself; beside two, none."""

    def run_on(cores: list[int]) -> Cost:
        # A service has a thread of its own, whatever --threads says.
        pinned = ["/usr/bin/taskset", "--cpu-list", ",".join(map(str, cores))]
        return ingestion.run_hoodlet(rig, topic, f"--threads={len(cores)}", launcher=pinned, name=f"core-{cores[0]}")

    cores = sorted(os.sched_getaffinity(0))[:2]
    costs = [run_on(cores[:1])]
    broker_s = cost_in_process(rig.kafka.pid, lambda: costs.append(run_on(cores))).cpu_s
    one, two = costs
    with ThreadPoolExecutor(2) as pool:
        abreast_cpu_s = statistics.mean(cost.cpu_s for cost in pool.map(run_on, [cores[:1], cores[-1:]]))
    allowed_s = two.wall_s - (broker_s / 2 if CORES <= 2 else 0)
    unshared_s = with_tiny_commits(ingestion).run_hoodlet(rig, tiny_topic).wall_s
    return [one.wall_s, two.wall_s, broker_s, unshared_s, one.wall_s / allowed_s, 2 * one.cpu_s / abreast_cpu_s]


def by_threads(rig: Rig, ingestion: Ingestion) -> list[str]:
    topics = [each.fill_topic(rig) for each in (ingestion, with_tiny_commits(ingestion))]
    rounds = [compare_threads(rig, ingestion, *topics) for _ in range(1 + ROUNDS_PER_RUN * rig.runs)]
    for topic in topics:
        rig.kafka.delete_topic(topic.name)
    *seconds, gain, ceiling = map(statistics.median, zip(*rounds[1:], strict=True))
    return [ingestion.title, *(f"{each:.2f}" for each in seconds), f"{gain:.2f}x", f"{ceiling:.2f}x"]


def threads(rig: Rig) -> str:
    ingestions = [
        replace(APPEND, title="Append"),
        replace(APPEND, title="Append, five times as long", records=5 * APPEND.records),
        replace(SIMPLE_UPSERT, title="Upserts, simple index"),
    ]
    rows = [by_threads(rig, ingestion) for ingestion in ingestions]
    header = ["", "One thread, s", "Two threads, s", "The broker's CPU, s", "With 100 messages a commit, s"]
    header += ["Gain, allowing for the broker", "The machine gives"]
    return f"### Two threads against one\n\n{markdown_table(header, rows)}"


def work_of(rig: Rig, topic: Topic) -> list[str]:
    """What its last run wrote, by commits and compactions alike: rows for each record, and rows in each file."""
    timeline = Hoodlet(rig.root).timeline(rig.root / f"{topic.name}-hoodlet", "--all")
    commits = [entry for entry in timeline if entry["action"].endswith("commit")]
    rows, files = (sum(entry[count] for entry in commits) for count in ("rows", "files"))
    return [f"{rows / topic.records:.2f}", f"{rows / files:,.0f}"]


def tenfold_from(rig: Rig, base: Ingestion, rows: int, keys: int) -> list[list[str]]:
    """The cases take turns, as they may differ less than a machine drifts."""
    ingestion = replace(base, per_commit=rows // 10)
    first = f"{rig.scaled(rows):,} rows, {rig.scaled(keys):,} keys, {rig.scaled(ingestion.per_commit):,} a commit"
    cases = {
        first: (rows, keys, PARTITIONS),
        "Ten times the rows": (10 * rows, keys, PARTITIONS),
        "Ten times the keys": (rows, 10 * keys, PARTITIONS),
        "Ten times the partitions": (rows, keys, 10 * PARTITIONS),
    }
    topics = {
        name: shapes.fill_topic(rig, rig.scaled(count), shapes.keyed(folders, rig.scaled(ids)) + shapes.measures(8))
        for name, (count, ids, folders) in cases.items()
    }
    costs: dict[str, list[Cost]] = {name: [] for name in cases}
    for _round in range(rig.runs + 2):
        for name, topic in topics.items():
            costs[name].append(ingestion.run_hoodlet(rig, topic))
    for topic in topics.values():
        rig.kafka.delete_topic(topic.name)
    medians = {name: median_cost(runs) for name, runs in costs.items()}
    record_ns = {name: cost.cpu_s / topics[name].records * 1e9 for name, cost in medians.items()}
    return [
        [
            name,
            f"{record_ns[name]:,.0f}",
            f"{cost.kernel_s / topics[name].records * 1e9:,.0f}",
            f"{record_ns[name] / record_ns[first]:.2f}x",
            f"{cost.peak_bytes / MIB:,.0f}",
            *work_of(rig, topics[name]),
        ]
        for name, cost in medians.items()
    ]


def tenfold(rig: Rig) -> str:
    """From the size of the upsert workloads, with their compactions and by default; and from a tiny table."""
    assert SIMPLE_UPSERT.keys
    header = ["", "CPU a record, ns", "In the kernel", "Against the first", "Peak memory, MiB"]
    header += ["Rows written a record", "Rows a file"]
    options = {key: value for key, value in SIMPLE_UPSERT.options.items() if not key.startswith("hoodie.compact.")}
    by_default = replace(SIMPLE_UPSERT, options=options)
    series = {
        "Compacting every five commits": (SIMPLE_UPSERT, SIMPLE_UPSERT.records, SIMPLE_UPSERT.keys),
        "Compacting by default, when logs have grown": (by_default, SIMPLE_UPSERT.records, SIMPLE_UPSERT.keys),
        "A table of 2 MB, compacting every five commits": (SIMPLE_UPSERT, 400_000, 40_000),
    }
    tables = (f"{title}:\n\n{markdown_table(header, tenfold_from(rig, *each))}" for title, each in series.items())
    summary = f"Merge-on-read upserts with the simple index; {PARTITIONS} partitions at first."
    return "\n\n".join(["### Ten times the size", summary, *tables])
