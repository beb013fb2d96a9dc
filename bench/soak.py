"""Thousands of small commits in one process, to show that nothing grows with their number."""

import re
import statistics
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from bench import trips
from bench.measure import MIB, cost_of_command
from bench.report import markdown_table
from bench.rig import Rig, progress
from harness.hoodlet import Hoodlet, command_line
from harness.process import Background, environment
from harness.table_files import data_files

COMMITS = 5000
KEYS = 20_000
UPDATES_PER_COMMIT = 100
# Files and logs rise and fall between compactions, so each figure is taken over many commits.
SAMPLES = 20
COMMITS_PER_SAMPLE = 7
ALLOWED_GROWTH = 1.2
ALLOWED_SLOWDOWN = 3


@dataclass(frozen=True)
class Span:
    start_s: float
    end_s: float

    @property
    def ms(self) -> float:
        return (self.end_s - self.start_s) * 1000


class Soak:
    def __init__(self, rig: Rig, commits: int) -> None:
        self.rig = rig
        self.hoodlet = Hoodlet(rig.root)
        self.table = rig.empty_folder("soak")
        self.topic = rig.kafka.create_topic(partitions=1)
        self.commits = self.messages = self.log_bytes = 0
        trips.load(self.table, KEYS, "--type", "mor", "--retain-commits", "10")
        # The generator uses each key once, and then updates them at random.
        records = KEYS + commits * UPDATES_PER_COMMIT
        generate = command_line("generate", "trips", "--seed", "1", "-n", records, "--keys", KEYS)
        self.updates = subprocess.check_output(generate, env=environment()).splitlines()[KEYS:]
        source = ["--brokers", rig.kafka.brokers, "--topic", self.topic, "--trigger", "1ms"]
        limit = ["--max-offsets-per-trigger", str(UPDATES_PER_COMMIT)]
        self.ingest = Background(command_line("ingest", self.table, *source, *limit), rig.root / "soak.log")

    def advance_to(self, commits: int) -> None:
        end = commits * UPDATES_PER_COMMIT
        self.rig.kafka.produce(self.topic, self.updates[self.commits * UPDATES_PER_COMMIT : end])
        self.commits = commits
        self.ingest.wait_until(lambda: self.count_committed() == end, f"{end} messages to be committed")

    def count_committed(self) -> int:
        """From the new lines of the log, since reading the table would slow the commits that are measured."""
        with self.ingest.log_path.open("rb") as log:
            log.seek(self.log_bytes)
            lines, newline, _ = log.read().rpartition(b"\n")
        self.log_bytes += len(lines + newline)
        self.messages += sum(map(int, re.findall(rb"commit \d+: (\d+) message", lines)))
        return self.messages

    def sample(self) -> list[float]:
        proc = Path(f"/proc/{self.ingest.process.pid}")
        query = command_line("sql", "-t", f"t={self.table}", "select city, avg(fare) from t group by city")
        return [
            cost_of_command(query).wall_s * 1000,
            int(re.findall(r"VmRSS:\s*(\d+)", (proc / "status").read_text())[0]) * 1024 / MIB,
            len(list((proc / "fd").iterdir())),
            len(data_files(self.table)),
            len(list((self.table / ".hoodie/timeline").iterdir())),
        ]

    def measure_at(self, commits: int) -> list[float]:
        """The means of the samples that lead up to this commit."""
        first = max(commits - SAMPLES * COMMITS_PER_SAMPLE, self.commits)
        while self.commits < first:
            self.advance_to(min(self.commits + 250, first))
            progress(f"soak: {self.commits:,} commits")
        samples = []
        while self.commits < commits:
            self.advance_to(min(self.commits + COMMITS_PER_SAMPLE, commits))
            samples.append(self.sample())
        return [statistics.mean(column) for column in zip(*samples, strict=True)]

    def spans(self, action: str) -> list[Span]:
        def seconds(time: str) -> float:
            return datetime.strptime(time + "+0000", "%Y%m%d%H%M%S%f%z").timestamp()

        timeline = self.hoodlet.timeline(self.table, "--all")
        return [
            Span(seconds(each["instant"]), seconds(each["completed"]))
            for each in timeline
            if each["action"] == action and each["completed"]
        ]


def verdict(ratio: float, limit: float) -> str:
    return f"{ratio:.2f}" + ("" if ratio <= limit else f" (over {limit})")


def compare_with_compaction(commits: Sequence[Span], compactions: Sequence[Span]) -> str:
    during: list[float] = []
    outside: list[float] = []
    for commit in commits:
        overlaps = any(each.start_s < commit.end_s and commit.start_s < each.end_s for each in compactions)
        (during if overlaps else outside).append(commit.ms)
    slowest, usual = statistics.quantiles(during, n=100, method="inclusive")[-1], statistics.median(outside)
    return (
        f"Of the {len(during):,} commits made during {len(compactions):,} compactions, 99% took at most "
        f"{slowest:.0f} ms. The median of the others is {usual:.0f} ms: a ratio of "
        f"{verdict(slowest / usual, ALLOWED_SLOWDOWN)}."
    )


def run(rig: Rig) -> str:
    last = max(rig.scaled(COMMITS), 200)
    early = last // 10
    soak = Soak(rig, last)
    try:
        figures = [soak.measure_at(early), soak.measure_at(last)]
    finally:
        status = soak.ingest.terminate()
    if status != 0 or "tried again" in soak.ingest.log:
        raise AssertionError(f"the soak met a failure:\n{soak.ingest.log[-4000:]}")
    if (found := soak.hoodlet.sql("select count(*) as n from t", t=soak.table)[0]["n"]) != KEYS:
        raise AssertionError(f"{soak.table} has {found:,} rows for {KEYS:,} keys")

    commits = soak.spans("deltacommit")
    for column, end in zip(figures, (early, len(commits)), strict=True):
        column.insert(0, statistics.median(span.ms for span in commits[end - early // 2 : end]))
    names = ["Commit time, ms", "Query time, ms", "Memory, MiB", "Open files", "Data files", "Timeline files"]
    rows = [
        [name, f"{before:.1f}", f"{after:.1f}", verdict(after / before, ALLOWED_GROWTH)]
        for name, before, after in zip(names, *figures, strict=True)
    ]
    table = markdown_table(["", f"At commit {early:,}", f"At commit {last:,}", "Ratio"], rows)
    summary = f"{last:,} commits of {UPDATES_PER_COMMIT} updates to {KEYS:,} rows, on merge-on-read, retaining ten."
    return f"### Soak\n\n{summary}\n\n{table}\n\n{compare_with_compaction(commits, soak.spans('commit'))}"
