"""What a commit costs when it holds next to nothing."""

import statistics
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from bench.ingest import SIMPLE_UPSERT
from bench.measure import MIB
from bench.report import markdown_table
from bench.rig import Rig
from harness.hoodlet import Hoodlet

COMMITS = 40
MESSAGES = 100


def gaps_ms(rig: Rig, table: Path) -> list[float]:
    """From each write's completion to the next one's, which includes any compaction that held it up."""
    entries = [entry for entry in Hoodlet(rig.root).timeline(table, "--all") if entry["action"] == "deltacommit"]
    times = [datetime.strptime(f"{entry['completed']}+0000", "%Y%m%d%H%M%S%f%z") for entry in entries]
    return [(later - earlier).total_seconds() * 1000 for earlier, later in pairwise(times)]


def run(rig: Rig) -> str:
    commits = max(rig.scaled(COMMITS), 6)
    ingestion = replace(SIMPLE_UPSERT, records=commits * MESSAGES, per_commit=MESSAGES, keys=1000, is_scaled=False)
    topic = ingestion.fill_topic(rig)
    writers, checked = ingestion.with_both(rig, topic)
    rig.kafka.delete_topic(topic.name)
    gaps = {writer.name: gaps_ms(rig, writer.table) for writer in writers if writer.table}
    rows = [
        [
            writer.name,
            f"{statistics.mean(gaps[writer.name]):,.1f}",
            f"{statistics.median(gaps[writer.name]):,.1f}",
            f"{writer.cost.peak_bytes / MIB:,.0f}",
        ]
        for writer in writers
    ]
    summary = f"{commits} commits of {MESSAGES} trips over 1,000 keys. {checked}"
    if rig.with_spark:
        ours, sparks = gaps.values()
        summary += f" Hoodlet's mean is 1/{statistics.median(sparks) / statistics.mean(ours):.0f} of Spark's median."
    table = markdown_table(["", "Mean, ms", "Median, ms", "Peak memory, MiB"], rows)
    return f"### Small commits: merge-on-read, compacting every five\n\n{summary}\n\n{table}"
