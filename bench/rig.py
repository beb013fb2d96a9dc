"""What workloads share: the command line's choices, a scratch folder, and peers that start on first use."""

import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.measure import Cost, median_cost
from harness.kafka import Kafka
from harness.spark import Spark

HUDI_RELEASE = "1.2.0"
CORES = len(os.sched_getaffinity(0))

SPARK_SETTINGS = {
    "spark.master": f"local[{CORES}]",
    "spark.driver.memory": "4g",
    "spark.default.parallelism": CORES,
    "spark.sql.shuffle.partitions": CORES,
    # On one machine, compressing a shuffle only costs CPU.
    "spark.shuffle.compress": False,
    "spark.shuffle.spill.compress": False,
    "spark.hadoop.parquet.compression.codec.zstd.level": 1,
}
SPARK_JVM = ("-XX:+UseParallelGC", "-Xms4g")
# The JIT compiler is still at work through the second run.
SPARK_WARM_UPS = 2
# Its runs are long.
SPARK_RUNS = 1


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@dataclass
class Rig:
    root: Path
    cleanup: ExitStack
    scale: float
    runs: int
    with_spark: bool
    with_check: bool

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def empty_folder(self, name: str) -> Path:
        folder = self.root / name
        if folder.exists():
            self.discard(folder)
        folder.mkdir(parents=True)
        return folder

    @cached_property
    def discarded(self) -> Path:
        return Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="discarded-", dir=self.root)))

    def discard(self, folder: Path) -> None:
        """Its files are only emptied for now: ext4 without a journal makes each new file step over all that were
        deleted in the last seconds, and the next run would pay for that."""
        for file in folder.rglob("*"):
            if file.is_file() and not file.is_symlink() and file.stat().st_nlink == 1:
                os.truncate(file, 0)
        folder.rename(tempfile.mkdtemp(dir=self.discarded))

    @cached_property
    def kafka(self) -> Kafka:
        broker = Kafka(self.empty_folder("kafka"), jvm_options=())
        self.cleanup.callback(broker.stop)
        broker.start()
        return broker

    def start_spark(self) -> closing[Spark]:
        """A JVM for one workload, so that its compiled code is fitted to that work alone."""
        return closing(Spark(HUDI_RELEASE, self.empty_folder("spark"), SPARK_SETTINGS, SPARK_JVM, jars=["spark-kafka"]))

    def median(self, name: str, run: Callable[[], Cost], warm_ups: int = 1, runs: int | None = None) -> Cost:
        return median_cost(self.costs(name, run, warm_ups, runs))

    def costs(self, name: str, run: Callable[[], Cost], warm_ups: int = 1, runs: int | None = None) -> list[Cost]:
        """Of the runs after `warm_ups` that do not count."""
        for _ in range(warm_ups):
            progress(f"{name}, warming up: {run()}")
        costs = []
        for _ in range(runs or self.runs):
            costs.append(run())
            progress(f"{name}: {costs[-1]}")
        return costs
