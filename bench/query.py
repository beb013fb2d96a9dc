"""Queries: Hoodlet beside warm Spark, hudi-rs and, on copy-on-write, DuckDB reading the same Parquet files."""

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path

import pyarrow
import pyarrow.compute
from hudi import HudiReadOptions, HudiTable

from bench import trips
from bench.report import markdown_table
from bench.rig import HUDI_RELEASE, Rig, progress
from harness.hoodlet import Hoodlet, command_line
from harness.process import environment
from harness.rows import Row

ROWS = 2_000_000
LOGS = 5
UPDATED_ONE_IN = 20
REPEATS = 5
DUCKDB = str(files("duckdb_cli") / "duckdb")
NAMES = trips.COLUMNS.split(", ")


@dataclass(frozen=True)
class Query:
    title: str
    statement: str
    # hudi-rs has no SQL: it gets the same projection and filter, and PyArrow does the rest.
    options: HudiReadOptions
    finish: Callable[[pyarrow.Table], object]


def make_queries(key: str) -> list[Query]:
    every_column = ", ".join(f"max({name}) as {name}" for name in NAMES)
    return [
        Query(
            "Full scan",
            f"select {every_column} from trips",
            HudiReadOptions(projection=NAMES),
            lambda rows: [pyarrow.compute.max(column) for column in rows.columns],
        ),
        Query(
            "Aggregate",
            "select city, count(*) as trips, round(avg(fare), 4) as fare from trips group by city order by city",
            HudiReadOptions(projection=["city", "fare"]),
            lambda rows: rows.group_by("city").aggregate([("fare", "count"), ("fare", "mean")]),
        ),
        Query(
            "One key",
            f"select {trips.COLUMNS} from trips where uuid = '{key}'",
            HudiReadOptions(filters=[("uuid", "=", key)], projection=NAMES),
            lambda rows: rows.to_pylist(),
        ),
    ]


def median_seconds(work: Callable[[], object], warm_ups: int = 1) -> float:
    times = []
    for _ in range(warm_ups + REPEATS):
        start = time.monotonic()
        work()
        times.append(time.monotonic() - start)
    return statistics.median(times[warm_ups:])


def time_program(command: Sequence[str], setup: str, statement: str) -> tuple[float, float]:
    """Seconds for a process that runs the statement once, and for each further statement of a script."""

    def run(count: int) -> None:
        script = setup + f"{statement};\n" * count
        subprocess.run(command, input=script, text=True, stdout=subprocess.DEVNULL, env=environment(), check=True)

    once = median_seconds(lambda: run(1))
    return once, (median_seconds(lambda: run(1 + REPEATS), warm_ups=0) - once) / REPEATS


def time_hudi_rs(table: Path, query: Query) -> float:
    return median_seconds(lambda: query.finish(pyarrow.Table.from_batches(HudiTable(str(table)).read(query.options))))


@dataclass(frozen=True)
class Queries:
    title: str
    table_type: str

    def make_table(self, rig: Rig) -> Path:
        table = rig.empty_folder(f"query-{self.table_type}")
        trips.load(table, rig.scaled(ROWS), "--type", self.table_type, "--op", "bulk_insert")
        for commit in range(LOGS if self.table_type == "mor" else 0):
            update = f"update t set fare = fare + 1, ts = ts + 1 where hash(uuid) % {UPDATED_ONE_IN} = {commit}"
            Hoodlet(rig.root).run("sql", "-t", f"t={table}", update)
        logs = len(list(table.glob("*/.*.log.*"))) // len(list(table.glob("*/*.parquet")))
        if logs != (LOGS if self.table_type == "mor" else 0):
            raise AssertionError(f"{table} has {logs} logs a file group")
        return table

    def run(self, rig: Rig) -> str:
        table = self.make_table(rig)
        hoodlet = Hoodlet(rig.root)
        key = hoodlet.sql("select uuid from t order by hash(uuid) limit 1", t=table)[0]["uuid"]
        queries = make_queries(key)
        progress("Querying")
        ours = [time_program(command_line("sql", "-t", f"trips={table}"), "", each.statement) for each in queries]
        seconds = {
            "Hoodlet, a new process": [once for once, _ in ours],
            "Hoodlet, running": [each for _, each in ours],
        }
        if self.table_type == "cow":
            view = f"create view trips as from read_parquet('{table}/*/*.parquet');\n"
            duckdb = [time_program([DUCKDB], view, each.statement) for each in queries]
            seconds["DuckDB on the files, a new process"] = [once for once, _ in duckdb]
            seconds["DuckDB on the files, running"] = [each for _, each in duckdb]
        seconds["hudi-rs 0.5.0, running"] = [time_hudi_rs(table, each) for each in queries]
        if rig.with_spark:
            answers = [hoodlet.sql(each.statement, trips=table) for each in queries]
            seconds[f"Spark with Hudi {HUDI_RELEASE}, warm"] = time_spark(rig, table, queries, answers)

        rows = [[name, *(f"{each * 1000:,.0f}" for each in times)] for name, times in seconds.items()]
        figures = markdown_table(["Milliseconds", *(each.title for each in queries)], rows)
        checked = " Spark's answers equal Hoodlet's." if rig.with_spark else ""
        return f"### {self.title}\n\n{rig.scaled(ROWS):,} trips.{checked}\n\n{figures}"


def time_spark(rig: Rig, table: Path, queries: Sequence[Query], answers: Sequence[list[Row]]) -> list[float]:
    with rig.start_spark() as spark:
        # The view is made once, so Spark does not even pay for loading the table.
        spark.sql("select 1", {}, trips=table)
        for query, answer in zip(queries, answers, strict=True):
            if (found := spark.sql(query.statement)) != answer:
                raise AssertionError(f"{query.title}: Spark gives {found}, and Hoodlet {answer}")
        return [median_seconds(partial(spark.sql, each.statement), warm_ups=3) for each in queries]


COPY_ON_WRITE = Queries("Queries on copy-on-write", "cow")
MERGE_ON_READ = Queries(
    f"Queries on merge-on-read: {LOGS} logs a file group, each updating one row in {UPDATED_ONE_IN}", "mor"
)
