"""A real Hive metastore on the loopback interface, and a Thrift client that shares nothing with Hoodlet's."""

import itertools
import socket
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from harness.hdfs import write_site
from harness.process import JAVA_HOME, LOOPBACK, QUICK_JVM, Background, free_ports, installed

# A struct maps field numbers to values. Of Thrift's types, these are all that the metastore's replies use.
Struct = dict[int, Any]
BOOL, I16, I32, I64, STRING, STRUCT, MAP, LIST = 2, 6, 8, 10, 11, 12, 13, 15
FIXED = {BOOL: ">?", I16: ">h", I32: ">i", I64: ">q"}


class Short(int):
    """Sent in 16 bits."""


class TextMap(dict[str, str]):
    """Sent as a map, where a plain dict is a struct."""


class MetastoreError(Exception):
    """The metastore answered with an exception."""


def kind_of(value: object) -> int:
    kinds = {bool: BOOL, Short: I16, int: I32, str: STRING, dict: STRUCT, TextMap: MAP, list: LIST}
    return kinds[type(value)]


def encode(value: Any) -> bytes:
    kind = kind_of(value)
    if kind in FIXED:
        return struct.pack(FIXED[kind], value)
    if kind == STRING:
        return struct.pack(">i", len(value.encode())) + bytes(value.encode())
    if kind == MAP:
        return struct.pack(">bbi", STRING, STRING, len(value)) + b"".join(map(encode, itertools.chain(*value.items())))
    if kind == LIST:
        return struct.pack(">bi", kind_of(value[0]) if value else STRUCT, len(value)) + b"".join(map(encode, value))
    return b"".join(struct.pack(">bh", kind_of(each), number) + encode(each) for number, each in value.items()) + b"\0"


def take(stream: IO[bytes], layout: str) -> Any:
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))[0]


def decode(stream: IO[bytes], kind: int) -> Any:
    if kind in FIXED:
        return take(stream, FIXED[kind])
    if kind == STRING:
        return stream.read(take(stream, ">i")).decode()
    if kind == LIST:
        item = take(stream, ">b")
        return [decode(stream, item) for _ in range(take(stream, ">i"))]
    if kind == MAP:
        key, item = stream.read(2)
        return TextMap((decode(stream, key), decode(stream, item)) for _ in range(take(stream, ">i")))
    fields = {}
    while kind := take(stream, ">b"):
        number = take(stream, ">h")
        fields[number] = decode(stream, kind)
    return fields


class Metastore:
    """Starting does not block: `wait` does. Its content lives in memory."""

    def __init__(self, folder: Path, hadoop_settings: Mapping[str, object] | None = None) -> None:
        """It opens locations itself, so `hadoop_settings` must lead it to a store other than the local disk."""
        (self.port,) = free_ports(1)
        self.uri = f"thrift://{LOOPBACK}:{self.port}"
        self._database_numbers = itertools.count()
        settings = {
            "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
            "datanucleus.schema.autoCreateAll": "true",
            "hive.metastore.schema.verification": "false",
            "hive.metastore.warehouse.dir": folder / "warehouse",
        }
        command: list[str | Path] = [JAVA_HOME / "bin/java", "-Xmx384m", *QUICK_JVM, "-Djava.net.preferIPv4Stack=true"]
        command += [f"-D{key}={value}" for key, value in settings.items()]
        class_path = [installed("pyspark-3.5.7") / "pyspark/jars/*"]
        if hadoop_settings:
            write_site(folder / "conf/core-site.xml", hadoop_settings)
            class_path += [folder / "conf", installed("jars/spark-s3") / "*"]
        command += ["-cp", ":".join(map(str, class_path)), Path(__file__).with_name("Metastore.java")]
        self.server = Background([*command, LOOPBACK, str(self.port)], folder / "metastore.log")

    def wait(self) -> None:
        self.server.wait_for_log("the metastore is listening")

    def new_database_name(self) -> str:
        return f"db{next(self._database_numbers)}"

    def call(self, method: str, *arguments: object) -> Any:
        with socket.create_connection((LOOPBACK, self.port)) as connection, connection.makefile("rb") as stream:
            connection.sendall(b"\x80\x01\0\x01" + encode(method) + encode(1) + encode(dict(enumerate(arguments, 1))))
            is_reply = stream.read(4) == b"\x80\x01\0\x02"
            decode(stream, STRING)
            decode(stream, I32)
            fields = decode(stream, STRUCT)
        if not is_reply or fields.keys() - {0}:
            raise MetastoreError(f"{method}: {fields}")
        return fields.get(0)

    def tables(self, database: str) -> list[str]:
        return sorted(self.call("get_all_tables", database))

    def table(self, database: str, name: str) -> Struct:
        table: Struct = self.call("get_table", database, name)
        return table

    def columns(self, database: str, name: str) -> dict[str, str]:
        """Types by name, without meta columns and partition keys."""
        return {each[1]: each[2] for each in self.table(database, name)[7][1] if not each[1].startswith("_hoodie_")}

    def partitions(self, database: str, name: str) -> list[Struct]:
        return sorted(self.call("get_partitions", database, name, Short(-1)), key=lambda partition: partition[1])

    def folders(self, database: str, name: str) -> dict[str, str]:
        """Each partition's folder within the table, by its values, which are joined with `|`."""
        root = self.table(database, name)[7][2] + "/"
        return {"|".join(each[1]): each[6][2].removeprefix(root) for each in self.partitions(database, name)}

    def spark_settings(self, scratch: Path) -> dict[str, object]:
        return {
            "spark.sql.catalogImplementation": "hive",
            "spark.hadoop.hive.metastore.uris": self.uri,
            "spark.hadoop.hive.exec.scratchdir": scratch / "hive",
        }

    def close(self) -> None:
        self.server.kill()
