"""Spark with one release of Java Hudi, kept running in a child process because it is slow to start."""

import json
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.process import LOOPBACK, QUICK_JVM, ROOT, environment, installed
from harness.rows import META_COLUMNS, Row, sorted_rows

# Each Hudi release under test, and the Spark that it runs on.
RELEASES = {"1.2.0": "3.5.7", "1.0.2": "3.5.7", "0.15.0": "3.5.7", "0.12.2": "3.3.4"}

Options = Mapping[str, object]

# For a few rows, planning costs more than running.
TINY_JOBS: Options = {
    "spark.driver.memory": "1500m",
    "spark.default.parallelism": 1,
    "spark.sql.shuffle.partitions": 1,
    "spark.sql.adaptive.enabled": False,
    "spark.sql.codegen.wholeStage": False,
}

WRITE_DEFAULTS: Options = {
    "hoodie.embed.timeline.server": False,
    "hoodie.metadata.enable": False,
    **{f"hoodie.{step}.shuffle.parallelism": 1 for step in ("upsert", "insert", "bulkinsert", "delete")},
}

# Upserts beside another writer, by a job that gives up at once on a lock that is held.
IMPATIENT_BACKFILL: dict[str, object] = {
    "hoodie.datasource.write.table.type": "MERGE_ON_READ",
    "hoodie.datasource.write.recordkey.field": "id",
    "hoodie.datasource.write.precombine.field": "ts",
    "hoodie.cleaner.policy.failed.writes": "LAZY",
    "hoodie.table.services.enabled": False,
    "hoodie.write.lock.wait_time_ms": 100,
    "hoodie.write.lock.wait_time_ms_between_retry": 10,
    "hoodie.write.lock.num_retries": 1,
    "hoodie.write.lock.client.wait_time_ms_between_retry": 10,
    "hoodie.write.lock.client.num_retries": 1,
}

# Hudi sizes objects with JOL, which otherwise spends two seconds failing to attach to its own JVM.
NO_JOL_ATTACH = ("-Djol.skipDynamicAttach=true", "-Djol.skipHotspotSAAttach=true")


class SparkError(Exception):
    """A request failed inside Spark; the text holds Java's exception and its causes."""


def as_text(options: Options) -> dict[str, str]:
    return {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in options.items()}


def class_path(release: str, jars: Sequence[str]) -> str:
    return ":".join(f"{installed(f'jars/{name}')}/*" for name in (f"hudi-{release}", *jars))


class Spark:
    """Starting does not block: the first request waits. Rows go in and come out as `harness.rows` describes."""

    def __init__(
        self,
        release: str,
        folder: Path,
        settings: Options = TINY_JOBS,
        jvm_options: Sequence[str] = QUICK_JVM,
        jars: Sequence[str] = (),
    ) -> None:
        """`jars` names further folders under .deps/jars, such as "spark-kafka"."""
        self.release = release
        self.log_path = folder / "spark.log"
        session: dict[str, object] = {
            "spark.master": "local[2]",
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.driver.extraClassPath": class_path(release, jars),
            "spark.driver.extraJavaOptions": " ".join([*jvm_options, *NO_JOL_ATTACH, f"-Djava.io.tmpdir={folder}"]),
            "spark.ui.enabled": False,
            "spark.ui.showConsoleProgress": False,
            "spark.sql.session.timeZone": "UTC",
            "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
            "spark.sql.extensions": "org.apache.spark.sql.hudi.HoodieSparkSessionExtension",
            "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.hudi.catalog.HoodieCatalog",
        }
        if release == "0.12.2":
            # Spark 3.3.4 needs this setting, and came out after the Hudi that should pass it on.
            session["spark.hadoop.spark.sql.legacy.parquet.nanosAsLong"] = False
            # Without it, this release hands Spark batches where rows are expected.
            settings = {**settings, "spark.sql.codegen.wholeStage": True}
        else:
            session["spark.kryo.registrator"] = "org.apache.spark.HoodieSparkKryoRegistrar"
        pyspark = installed(f"pyspark-{RELEASES[release]}")
        with self.log_path.open("wb") as log:
            self._worker = subprocess.Popen(
                [sys.executable, "-m", "harness.spark_worker", json.dumps(as_text({**session, **settings}))],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                cwd=folder,
                env=environment(
                    PYTHONPATH=f"{pyspark}:{ROOT / 'tests'}:{ROOT / 'python'}",
                    PYSPARK_PYTHON=sys.executable,
                    SPARK_HOME=str(pyspark / "pyspark"),
                    SPARK_LOCAL_IP=LOOPBACK,
                ),
            )

    @property
    def pid(self) -> int:
        """Of the driver's Python, whose child the JVM is."""
        return self._worker.pid

    def request(self, name: str, **arguments: object) -> Any:
        """Calls the method `name` of `spark_worker.Worker`."""
        requests, replies = self._worker.stdin, self._worker.stdout
        assert requests is not None
        assert replies is not None
        print(json.dumps({"name": name, "arguments": arguments}), file=requests, flush=True)
        try:
            line = replies.readline()
        except BaseException:
            # After a timeout the next request would be given this one's reply.
            self._worker.kill()
            raise
        if not line:
            raise ChildProcessError(f"Spark has exited:\n{self.log_path.read_text(errors='replace')[-4000:]}")
        reply = json.loads(line)
        if "error" in reply:
            raise SparkError(f"Hudi {self.release}: {reply['error']}\nThe full trace is in {self.log_path}")
        return reply["result"]

    def read(
        self,
        table: Path | str,
        *,
        as_of: str | None = None,
        begin: str | None = None,
        end: str | None = None,
        read_optimized: bool = False,
        meta: bool = False,
        options: Options | None = None,
        where: str | None = None,
    ) -> list[Row]:
        """The table's rows, in the order of `sorted_rows`.

        `begin` makes the query incremental. It and `end` have Java's meaning, which is completion time from table
        version 8 on, and instant time before.
        """
        query_type = "incremental" if begin else "read_optimized" if read_optimized else "snapshot"
        chosen = {
            "hoodie.datasource.query.type": query_type,
            "as.of.instant": as_of,
            "hoodie.datasource.read.begin.instanttime": begin,
            "hoodie.datasource.read.end.instanttime": end,
            **(options or {}),
        }
        given = as_text({key: value for key, value in chosen.items() if value is not None})
        dropped = () if meta else META_COLUMNS
        return sorted_rows(self.request("read", table=str(table), options=given, drop=dropped, where=where))

    def schema(self, table: Path | str) -> dict[str, str]:
        """Spark's name for the type of each column, such as "array<bigint>", without the meta columns."""
        return {name: kind for name, kind in self.request("schema", table=str(table)) if name not in META_COLUMNS}

    def write(
        self, table: Path | str, rows: Iterable[Row], schema: str, options: Options, mode: str = "append"
    ) -> None:
        """One `df.write.format("hudi")`, with no metadata table unless `options` asks. `schema` is Spark DDL."""
        given = as_text({"hoodie.table.name": Path(table).name, **WRITE_DEFAULTS, **options})
        self.request("write", table=str(table), rows=list(rows), schema=schema, options=given, mode=mode)

    def sql(self, statement: str, options: Options | None = None, **tables: Path | str) -> list[Row]:
        """Runs a statement under the session settings `options`, with each of `tables` as a view of its snapshot."""
        views = {name: str(table) for name, table in tables.items()}
        given = as_text({**WRITE_DEFAULTS, **(options or {})})
        rows: list[Row] = self.request("sql", statement=statement, options=given, views=views)
        return rows

    def compact(self, table: Path | str) -> None:
        """Plans a compaction of every file group that has logs, and runs it."""
        now = {"hoodie.compact.inline.max.delta.commits": 1}
        self.sql(f"call run_compaction(op => 'schedule', path => '{table}')", now)
        self.sql(f"call run_compaction(op => 'run', path => '{table}')", now)

    def close(self) -> None:
        """The worker leaves when its input ends, and the JVM follows it."""
        self._worker.communicate()
