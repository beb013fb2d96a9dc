"""Size: commit time as the table grows, and memory while loading a large file."""

import statistics
import subprocess
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from bench import trips
from bench.measure import MIB, cost_of_command
from bench.report import markdown_table
from bench.rig import Rig, progress
from harness.hoodlet import Hoodlet, command_line
from harness.process import environment

TABLE_ROWS = (100_000, 10_000_000)
COMMITS = 60
UPDATES_PER_COMMIT = 1000
LARGE_FILE_RECORDS = 18_000_000


def count_rows(rig: Rig, table: Path) -> int:
    rows: int = Hoodlet(rig.root).sql("select count(*) as n from t", t=table)[0]["n"]
    return rows


def measure_commits(rig: Rig, keys: int) -> list[str]:
    hoodlet = Hoodlet(rig.root)
    table = rig.empty_folder("growth")
    trips.load(table, keys, "--type", "mor")

    # The generator uses each key once, and then updates them at random.
    updates = COMMITS * UPDATES_PER_COMMIT
    generate = command_line("generate", "trips", "--seed", "1", "-n", keys + updates, "--keys", keys)
    with subprocess.Popen(generate, stdout=subprocess.PIPE, env=environment()) as generator:
        lines = subprocess.check_output(["tail", "-n", str(updates)], stdin=generator.stdout).splitlines()
    topic = rig.kafka.create_topic(partitions=1)
    rig.kafka.produce(topic, lines)

    source = ["--brokers", rig.kafka.brokers, "--topic", topic, "--until-caught-up"]
    # The timeline is kept whole, as the commit times are read from it.
    limits = ["--max-offsets-per-trigger", str(UPDATES_PER_COMMIT), "-o", "hoodie.archive.automatic=false"]
    cost = cost_of_command(command_line("ingest", table, *source, *limits))
    ends = [
        datetime.strptime(each["completed"] + "+0000", "%Y%m%d%H%M%S%f%z").timestamp()
        for each in hoodlet.timeline(table)
        if each["action"] == "deltacommit"
    ][-COMMITS:]
    if (rows := count_rows(rig, table)) != keys:
        raise AssertionError(f"{table} has {rows:,} rows for {keys:,} keys")
    median_ms = statistics.median(later - earlier for earlier, later in pairwise(ends)) * 1000
    return [f"{keys:,}", f"{median_ms:.0f}", f"{cost.wall_s:.1f}", f"{cost.peak_bytes / MIB:,.0f}"]


def growth(rig: Rig) -> str:
    rows = [measure_commits(rig, rig.scaled(keys)) for keys in TABLE_ROWS]
    header = ["Rows in the table", "Median time between commits, ms", "Whole run, s", "Peak memory, MiB"]
    summary = (
        f"{COMMITS} commits of {UPDATES_PER_COMMIT:,} random updates, on merge-on-read with the simple index. "
        "The whole run includes reading the table's keys at its start."
    )
    return f"### Commit time as the table grows\n\n{summary}\n\n{markdown_table(header, rows)}"


def large_file(rig: Rig) -> str:
    records = rig.scaled(LARGE_FILE_RECORDS)
    path = rig.empty_folder("large-file") / "trips.jsonl"
    progress(f"Writing {records:,} trips to a file")
    with path.open("wb") as file:
        subprocess.run(command_line("generate", "trips", "-n", records), stdout=file, env=environment(), check=True)
    table = rig.empty_folder("large-table")
    cost = cost_of_command(command_line("write", table, path, "--schema", trips.SCHEMA, *trips.KEYS))
    if (rows := count_rows(rig, table)) != records:
        raise AssertionError(f"{table} has {rows:,} rows for {records:,} trips")
    figures = [
        f"{path.stat().st_size / 1e9:.1f} GB",
        f"{cost.wall_s:.0f}",
        f"{records / cost.cpu_s:,.0f}",
        f"{cost.peak_bytes / MIB:,.0f}",
    ]
    path.unlink()
    header = ["File", "Seconds", "Records per CPU-second", "Peak memory, MiB"]
    return (
        f"### Loading a large file\n\n{records:,} trips, upserted in one commit.\n\n{markdown_table(header, [figures])}"
    )
