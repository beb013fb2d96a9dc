"""The child process behind `harness.spark`: one JSON request a line in, one JSON reply a line out.

Everything here runs in Spark's driver. Except through hoodlet.spark no Python runs inside a task, so Spark works as it
does for a Scala job.
"""

import base64
import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession, functions, types

from harness.rows import Row, to_jsonl
from harness.spark_metadata import read_metadata

Converters = dict[str, Callable[[Any, Any], Any]]

TO_CANONICAL: Converters = {
    "binary": lambda value, _: value.hex(),
    "decimal": lambda value, kind: f"{value:.{kind.scale}f}",
    "date": lambda value, _: value.isoformat(),
    "timestamp": lambda value, _: value.isoformat(timespec="microseconds") + "Z",
    "timestamp_ntz": lambda value, _: value.isoformat(timespec="microseconds") + "Z",
}
TO_SPARK_JSON: Converters = {"binary": lambda value, _: base64.b64encode(bytes.fromhex(value)).decode()}


def convert(value: Any, kind: types.DataType, converters: Converters) -> Any:
    """Copies a value of type `kind`, passing each leaf through the converter for its type."""
    if value is None:
        return None
    if isinstance(kind, types.StructType):
        fields = value if isinstance(value, dict) else value.asDict()
        return {field.name: convert(fields.get(field.name), field.dataType, converters) for field in kind.fields}
    if isinstance(kind, types.ArrayType):
        return [convert(item, kind.elementType, converters) for item in value]
    if isinstance(kind, types.MapType):
        return {key: convert(value[key], kind.valueType, converters) for key in sorted(value)}
    converter = converters.get(kind.typeName())
    return converter(value, kind) if converter else value


def collect(frame: DataFrame) -> list[Row]:
    return [convert(row, frame.schema, TO_CANONICAL) for row in frame.collect()]


class Worker:
    def __init__(self, settings: dict[str, str]) -> None:
        builder = SparkSession.builder
        for key, value in settings.items():
            builder = builder.config(key, value)
        self.spark = builder.getOrCreate()

    def jvm_pid(self) -> int:
        return int(self.spark.sparkContext._jvm.ProcessHandle.current().pid())

    def read(self, table: str, options: dict[str, str], drop: list[str], where: str | None = None) -> list[Row]:
        frame = self._load(table, options)
        return collect((frame.where(where) if where else frame).drop(*drop))

    def schema(self, table: str) -> list[tuple[str, str]]:
        return list(self._load(table, {}).dtypes)

    def write(self, table: str, rows: list[Row], schema: str, options: dict[str, str], mode: str) -> None:
        reader = self.spark.read.schema(schema).option("mode", "FAILFAST")
        kind = types._parse_datatype_string(schema)
        staged = Path("rows.jsonl").resolve()
        staged.write_text(to_jsonl(convert(row, kind, TO_SPARK_JSON) for row in rows))
        reader.json(staged.as_uri()).write.format("hudi").options(**options).mode(mode).save(table)

    def sql(self, statement: str, options: dict[str, str], views: dict[str, str]) -> list[Row]:
        for key, value in options.items():
            self.spark.conf.set(key, value)
        try:
            for name, table in views.items():
                self._load(table, {}).createOrReplaceTempView(name)
            return collect(self.spark.sql(statement))
        finally:
            for key in options:
                self.spark.conf.unset(key)

    def stream(
        self, table: str, source: dict[str, str], schema: str, options: dict[str, str], sink: str = "hudi"
    ) -> None:
        """Structured Streaming from a topic of JSON into a table, up to the topic's present end.

        `sink` is "hudi", or hoodlet.spark's for "rows" or for "messages".
        """
        messages = self.spark.readStream.format("kafka").options(**source).load()
        rows = messages.select(functions.from_json(messages.value.cast("string"), schema).alias("row")).select("row.*")
        writer = (messages if sink == "messages" else rows).writeStream.format("hudi").options(**options)
        if sink != "hudi":
            from hoodlet.spark import Sink  # Only here, since the other requests need no built package.

            decoding: dict[str, Any] = {"messages": True, "schema": schema} if sink == "messages" else {}
            writer = writer.foreachBatch(Sink(table, options=options, **decoding))
        writer.outputMode("append").trigger(availableNow=True).start(table).awaitTermination()

    def metadata(self, table: str, columns: list[str], keys: list[str]) -> dict[str, Any]:
        return read_metadata(self.spark, table, columns, keys)

    def hive_sync(self, options: dict[str, str]) -> None:
        """Java's sync of one table to a metastore, without a write."""
        jvm = self.spark.sparkContext._jvm
        properties = jvm.java.util.Properties()
        for key, value in options.items():
            properties.setProperty(key, value)
        jvm.org.apache.hudi.hive.HiveSyncTool(properties, jvm.org.apache.hadoop.conf.Configuration()).syncHoodieTable()

    def hive_sql(self, statements: list[str]) -> None:
        """Through Hive's own parser and driver, which Spark carries."""
        client = self.spark._jsparkSession.sharedState().externalCatalog().unwrapped().client()
        system = self.spark.sparkContext._jvm.System
        system.setProperty("spark.testing", "true")  # Spark offers this call to tests only.
        try:
            for statement in statements:
                client.runSqlHive(statement)
        finally:
            system.clearProperty("spark.testing")

    def _load(self, table: str, options: dict[str, str]) -> DataFrame:
        return self.spark.read.format("hudi").options(**options).load(table)


def causes(trace: str) -> str:
    """A Python and Java stack trace without its frames."""
    return "\n".join(line for line in trace.splitlines() if line.strip() and not line[0].isspace())[-4000:]


def main() -> None:
    # The JVM inherits standard output and prints on it, so replies get a descriptor of their own.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    worker = Worker(json.loads(sys.argv[1]))
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = {"result": getattr(worker, request["name"])(**request["arguments"])}
        except Exception:
            traceback.print_exc()
            reply = {"error": causes(traceback.format_exc())}
        print(json.dumps(reply), file=replies, flush=True)
    worker.spark.stop()


if __name__ == "__main__":
    main()
