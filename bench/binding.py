"""The Python package's write against the command's, on the same rows."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

import hoodlet
from bench import trips
from bench.ingest import RECORDS
from bench.measure import Cost, cost_in_process, cost_of_command, median_cost
from bench.report import markdown_table
from bench.rig import Rig
from harness.hoodlet import Hoodlet, command_line
from harness.process import environment

COMMAND = "The command, from Parquet"


def write_parquet(rig: Rig, records: int) -> Path:
    source = rig.empty_folder("python-source")
    trips.load(source / "table", records)
    with (source / "trips.parquet").open("wb") as file:
        read = command_line("read", source / "table", "--output", "parquet")
        subprocess.run(read, stdout=file, env=environment(), check=True)
    return source / "trips.parquet"


def stream_of(file: Path) -> pa.RecordBatchReader:
    parquet = pq.ParquetFile(file)
    return pa.RecordBatchReader.from_batches(parquet.schema_arrow, parquet.iter_batches(8192, use_threads=False))


def run(rig: Rig) -> str:
    records = rig.scaled(RECORDS)
    file = write_parquet(rig, records)
    in_memory = pq.read_table(file)

    def from_python(table: Path, rows: Callable[[], Any]) -> Cost:
        return cost_in_process(
            os.getpid(), lambda: hoodlet.write(table, rows(), key="uuid", order_by="ts", partition_by="city")
        )

    ways: dict[str, Callable[[Path], Cost]] = {
        COMMAND: lambda table: cost_of_command(command_line("write", table, file, *trips.KEYS)),
        "Python, from Parquet": lambda table: from_python(table, lambda: stream_of(file)),
        "Python, from memory": lambda table: from_python(table, lambda: in_memory),
    }
    costs: dict[str, list[Cost]] = {name: [] for name in ways}
    digests = []
    for _round in range(1 + rig.runs):
        for name, write in ways.items():
            table = rig.empty_folder("python-table")
            costs[name].append(write(table))
            digests += Hoodlet(rig.root).sql(f"select count(*) as n, sum(hash({trips.COLUMNS})) from t", t=table)
    if any(digest != digests[0] or digest["n"] != records for digest in digests):
        raise AssertionError(f"the tables of {records:,} trips differ: {digests}")

    medians = {name: median_cost(measured[1:]) for name, measured in costs.items()}
    rows = [
        [name, f"{cost.wall_s:.2f}", f"{records / cost.cpu_s:,.0f}", f"{medians[COMMAND].cpu_s / cost.cpu_s:.2f}x"]
        for name, cost in medians.items()
    ]
    table_text = markdown_table(["", "Seconds", "Records per CPU-second", "Against the command"], rows)
    return f"### Writing from Python\n\n{records:,} trips, upserted in one commit.\n\n{table_text}"
