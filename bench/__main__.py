"""Runs the chosen workloads and prints their results as Markdown."""

import argparse
import signal
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from bench import (
    binding,
    formats,
    ingest,
    latency,
    metadata,
    query,
    record_index,
    remote,
    scaling,
    size,
    small_commits,
    soak,
    spark_sink,
    stages,
    transform,
    watching,
)
from bench.report import describe_machine
from bench.rig import Rig

# A workload measures on the rig and returns its section of the report.
WORKLOADS: dict[str, Callable[[Rig], str]] = {
    "append": ingest.APPEND.run,
    "append-insert": ingest.APPEND_BY_INSERT.run,
    "upsert-bucket": ingest.BUCKET_UPSERT.run,
    "upsert-simple": ingest.SIMPLE_UPSERT.run,
    "upsert-cow": ingest.COW_UPSERT.run,
    "wide": ingest.WIDE.run,
    "nested": ingest.NESTED.run,
    "hot-keys": ingest.HOT_KEYS.run,
    "small-commits": small_commits.run,
    "stages": stages.run,
    "threads": scaling.threads,
    "tenfold": scaling.tenfold,
    "latency": latency.run,
    "transform": transform.run,
    "metadata": metadata.run,
    "formats": formats.compare,
    "python": binding.run,
    "spark-sink": spark_sink.run,
    "query-cow": query.COPY_ON_WRITE.run,
    "query-mor": query.MERGE_ON_READ.run,
    "record-index": record_index.run,
    "remote": remote.run,
    "growth": size.growth,
    "large-file": size.large_file,
    "soak": soak.run,
    "metrics": watching.metrics_cost,
    "idle": watching.idle,
    "many": watching.many_pipelines,
}
DEFAULT_WORKLOADS = [name for name in WORKLOADS if name != "append-insert"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench BENCH_FLAGS=...", description=__doc__)
    parser.add_argument(
        "workloads",
        nargs="*",
        default=DEFAULT_WORKLOADS,
        help=f"any of {', '.join(WORKLOADS)} (default: {' '.join(DEFAULT_WORKLOADS)})",
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies every count of records (default: 1)")
    parser.add_argument("--runs", type=int, default=3, help="Hoodlet's runs; the median is reported (default: 3)")
    parser.add_argument("--no-spark", action="store_true", help="leave out Spark's runs; Java still checks the rows")
    parser.add_argument("--no-check", action="store_true", help="leave out Java's check of the rows")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder, and leave the tables there")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.workloads if name not in WORKLOADS]:
        parser.error(f"no workload is named {unknown[0]}; there are {', '.join(WORKLOADS)}")
    if arguments.scale <= 0 or arguments.runs < 1:
        parser.error("--scale and --runs must be positive")
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} already exists")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    # Like Ctrl-C, so that the broker stops and the scratch folder goes.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as cleanup:
        folder = arguments.keep or Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hoodlet-bench-")))
        rig = Rig(
            folder.resolve(), cleanup, arguments.scale, arguments.runs, not arguments.no_spark, not arguments.no_check
        )
        print(describe_machine(), flush=True)
        for name in arguments.workloads:
            print("\n" + WORKLOADS[name](rig), flush=True)


if __name__ == "__main__":
    main()
