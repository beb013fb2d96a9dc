"""A streaming job through hoodlet.spark with no Hudi jar, and the traps at which a test stops it.

`python -m harness.sink_job SETTINGS` is the driver. Without arguments it is the daemon of Spark's Python workers.
A trap is a file in the folder SINK_TRAPS. One process takes it, leaves NAME.held with its executor's process id, and
waits until that is removed.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

from pyspark import daemon
from pyspark.sql import DataFrame, SparkSession

import hoodlet.spark
from harness.process import wait_until
from hoodlet._rows import Data
from hoodlet._split import Step


def pass_trap(name: str, executor: int = 0) -> None:
    trap = Path(os.environ["SINK_TRAPS"], name)
    try:
        taken = trap.rename(trap.with_suffix(".taken"))
    except FileNotFoundError:
        return
    taken.write_text(str(executor))
    held = taken.rename(trap.with_suffix(".held"))
    wait_until(lambda: not held.exists(), f"the test to open {name}", 600)


def serve_executor() -> None:
    executor, write = os.getppid(), Step.write

    def write_and_wait(self: Step, part: int, rows: Data | None = None) -> bytes:
        receipt = write(self, part, rows)
        pass_trap("compacted" if rows is None else "written", executor)
        return receipt

    Step.write = write_and_wait  # type: ignore[method-assign]
    daemon.manager()


def drive(job: dict[str, Any]) -> None:
    spark = SparkSession.builder.config(map=job["spark"]).getOrCreate()
    sinks = [hoodlet.spark.Sink(path, **options) for path, options in job["tables"].items()]

    def write_batch(frame: DataFrame, batch_id: int) -> None:
        results = [sink(frame, batch_id) for sink in sinks]
        print("batch", batch_id, *("written" if result else "skipped" for result in results), flush=True)
        pass_trap("committed")

    rows = spark.readStream.schema(job["schema"]).option("maxFilesPerTrigger", 1).parquet(job["source"])
    query = rows.writeStream.foreachBatch(write_batch).option("checkpointLocation", job["checkpoint"]).start()
    wait_until(lambda: not query.isActive or Path(job["end"]).exists(), "the test to end the job", 1200)
    query.processAllAvailable()
    query.stop()
    for path, options in job["copies"].items():
        hoodlet.spark.write(path, spark.read.parquet(job["source"]), **options)
    spark.stop()


if __name__ == "__main__":
    drive(json.loads(sys.argv[1])) if sys.argv[1:] else serve_executor()
