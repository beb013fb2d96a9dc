"""Valid inputs for each target in fuzz/, in the form that its file describes."""

import gzip
import io
import json
import random
import re
import struct
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import fastavro
import pyarrow as pa

from harness import every_type
from harness.process import ROOT

Seeds = Iterator[bytes]

FLAT_SCHEMA = (
    "id string, n int, ts long, x double, f float, ok boolean, d decimal(9,2), day date, at timestamp, b binary"
)
FLAT_ROW = {"id": "é1", "n": -7, "ts": 1709310600123, "x": -19.125, "f": 0.5, "ok": True, "d": 1.25}
FLAT_ROW |= {"day": "2024-02-29", "at": "2024-03-01 16:30:00.5+08:00", "b": "AP8="}
AVRO_SCHEMA: Any = {
    "type": "record",
    "name": "row",
    "fields": [
        {"name": "id", "type": "string"},
        {"name": "n", "type": ["null", "int", "double"], "default": None},
        {"name": "kind", "type": {"type": "enum", "name": "kind", "symbols": ["a", "b"]}},
        {"name": "d", "type": {"type": "fixed", "name": "d", "size": 2}},
        {"name": "e", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}},
        {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
        {"name": "grid", "type": {"type": "map", "values": {"type": "array", "items": ["null", "kind"]}}},
    ],
}
AVRO_ROW = {"id": "a", "n": 3, "kind": "b", "d": b"xy", "e": b"\1", "at": 5, "grid": {"k": ["a", None]}}


def files(tables: Path, pattern: str) -> Seeds:
    return (path.read_bytes() for path in sorted(tables.rglob(pattern)) if path.is_file() and path.suffix != ".crc")


def log(tables: Path) -> Seeds:
    return files(tables, ".*.log.*")


def kryo(tables: Path) -> Seeds:
    for content in log(tables):
        for found in re.finditer(rb"\0\0\0[\x01\x02](....)(?=\x01\0\[Lorg)", content, re.DOTALL):
            yield content[found.end() :][: int.from_bytes(found[1])]


def avro(tables: Path) -> Seeds:
    for codec in ("null", "deflate"):
        file = io.BytesIO()
        fastavro.writer(file, AVRO_SCHEMA, [AVRO_ROW] * 3, codec, sync_marker=b"m" * 16)
        yield file.getvalue()
    for action in ("clean", "rollback", "savepoint", "requested"):
        yield from (content for content in files(tables, f"*.{action}") if content.startswith(b"Obj"))


def hfile(tables: Path) -> Seeds:
    for content in (*files(tables, "*.hfile"), *log(tables)):
        start, trailer = content.find(b"DATABLK*"), content.find(b'TRABLK"$')
        if 0 <= start < trailer:
            yield content[start : trailer + 128]


def timeline(tables: Path) -> Seeds:
    """Each table with one instant, or one part of its archive, at a time: small inputs are tried faster."""
    for properties in sorted(tables.glob("*/.hoodie/hoodie.properties")):
        table = properties.parent.parent
        paths = [path.relative_to(table) for path in sorted(table.rglob("*")) if path.is_file()]
        names = [str(path) for path in paths if "metadata" not in path.parts and path.suffix != ".crc"]
        instants = {found[1] for name in names if (found := re.match(r"\.hoodie/(?:timeline/)?(\d{14,})", name))}
        for part in [*sorted(instants), "/history/", "/archived/"]:
            chosen = [name for name in names if part in name or name.endswith(("hoodie.properties", "_metadata"))]
            yield b"".join(
                f"\n@@{name}\n".encode() + ((table / name).read_bytes() if name.startswith(".hoodie/") else b"data")
                for name in chosen
            )


def schemas(_: Path) -> Seeds:
    array = {"type": "array", "elementType": "decimal(9,2)", "containsNull": True}
    mapping = {"type": "map", "keyType": "string", "valueType": array, "valueContainsNull": False}
    spark = {"type": "struct", "fields": [{"name": "m", "type": mapping, "nullable": True, "metadata": {}}]}
    ddl = "struct<`a b`:int NOT NULL COMMENT 'it''s', c:varchar(9), t:timestamp_ntz>"
    return (text.encode() for text in (every_type.SCHEMA, FLAT_SCHEMA, ddl, json.dumps(AVRO_SCHEMA), json.dumps(spark)))


def batch_of(choice: int, schema: str, values: Iterable[bytes]) -> bytes:
    return b"\n@".join([bytes([choice]) + schema.encode(), *values])


def messages(_: Path) -> Seeds:
    def as_json(*rows: Any) -> list[bytes]:
        return [json.dumps(row, ensure_ascii=False).encode() for row in rows]

    nested = [every_type.as_message(every_type.random_cells(random.Random(seed))) for seed in range(3)]
    for schema in (FLAT_SCHEMA, ""):
        yield batch_of(0, schema, as_json(*[FLAT_ROW] * 3, FLAT_ROW | {"x": 1e-9, "n": None}))
    for schema in (every_type.SCHEMA, ""):
        yield batch_of(4, schema, as_json(*nested))
    decimal = {"name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "2"}}
    fields = [{"field": "id", "type": "int32"}, {"field": "d", "type": "bytes", "optional": True, **decimal}]
    fields += [{"field": "at", "type": "int64", "name": "io.debezium.time.MicroTimestamp"}]
    declared = {"type": "struct", "fields": [{"field": "after", "type": "struct", "fields": fields}]}
    change = {"op": "u", "before": None, "after": {"id": 1, "d": "AP8=", "at": 7}, "source": {"lsn": 9}, "ts_ms": 1}
    yield batch_of(1, "", as_json(change, change | {"op": "d", "before": {"id": 1}, "after": None}))
    yield batch_of(1, "", as_json(*[{"schema": declared, "payload": change}] * 2))
    record = io.BytesIO()
    fastavro.schemaless_writer(record, AVRO_SCHEMA, AVRO_ROW)
    yield batch_of(2, json.dumps(AVRO_SCHEMA), [record.getvalue()] * 3)
    flat = {**AVRO_SCHEMA, "fields": [AVRO_SCHEMA["fields"][0], {"name": "n", "type": ["null", "long"]}]}
    yield batch_of(2, json.dumps(flat), [b"\2a\2\6", b"\4bc\0"] * 2)
    yield batch_of(3, "", [b"a line"])


def delimited(_: Path) -> Seeds:
    for choice, delimiter in enumerate((",", "\t", "||", "é")):
        lines = [delimiter.join(map(str, FLAT_ROW.values())), delimiter.join(['"a ""b"", c"', *[""] * 9]) + "\r\n"]
        yield batch_of(choice, FLAT_SCHEMA, [line.encode() for line in lines * 2])
        yield batch_of(choice + 4, "a string, n int, x double", [delimiter.join(["a", "1", "2.5"]).encode()] * 3)


def offsets(_: Path) -> Seeds:
    yield from (b"trips,0:1500,1:1720", b'{"trips":{"0":1500,"1":-2}}', b'{"trips":[0,1]}')
    yield b'{"trips":{"id":"abc","offsets":{"0":1500,"2":1720}},"b":{"offsets":{}}}'


def options(tables: Path) -> Seeds:
    yield from files(ROOT / "examples", "*.properties")
    yield next(files(tables, "hoodie.properties"))
    yield b"memory=1.5GiB\ntrigger = 10 seconds\nas-of: 2021-07-28 14:11:08.200\ntimezone=GMT+8:00"
    yield b"name=\\ud83d\\ude95\\\n x"
    yield b"2024-03-01T04\\:30PM+08=yyyy-MM-dd'T'hh:mma[.SSS]X\nkafka.sasl.jaas.config=a.PlainLoginModule required"
    yield b"""j=a.ScramLoginModule required username="u" password='p\\\\"';\nmax-dead-share=0.5\nkey=a,b"""


def thrift(_: Path) -> Seeds:
    def text(value: bytes) -> bytes:
        return struct.pack(">i", len(value)) + value

    parameters = b"\x0d\0\x09\x0b\x0b\0\0\0\1" + text(b"key") + text(b"v")
    columns = b"\x0f\0\x08\x0c\0\0\0\2" + (b"\x0b\0\1" + text(b"id") + b"\0") * 2
    table = b"\x0b\0\1" + text(b"trips") + b"\x08\0\4\0\0\0\7\x02\0\x0e\1" + columns + parameters + b"\0"
    for kind in (b"\2", b"\3"):
        yield b"\x80\1\0" + kind + text(b"get_table") + b"\0\0\0\1\x0c\0\0" + table + b"\0"


def kafka(_: Path) -> Seeds:
    records = b"".join(b"\x1c\0\0" + bytes([2 * n]) + b"\6key\x0avalue\0" for n in range(3))
    snappy, lz4, zstd = (pa.compress(records, codec, asbytes=True) for codec in ("snappy", "lz4", "zstd"))
    framed = b"\x82SNAPPY\0\0\0\0\1\0\0\0\1" + struct.pack(">i", len(snappy)) + snappy
    for codec, packed in [
        (0, records),
        (1, gzip.compress(records, mtime=0)),
        (2, snappy),
        (2, framed),
        (3, lz4),
        (4, zstd),
    ]:
        yield struct.pack(">qiibihiqqqhii", 0, 0, 7, 2, 0, codec, 2, 5000, 5000, -1, -1, -1, 3) + packed


TARGETS: dict[str, Callable[[Path], Seeds]] = {
    make.__name__: make
    for make in (log, kryo, avro, hfile, timeline, schemas, messages, delimited, offsets, options, thrift, kafka)
}


def write_seeds(target: str, tables: Path, folder: Path, most_bytes: int = 32768) -> None:
    """`tables` is a folder of tables."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[target](tables)):
        if len(seed) <= most_bytes:
            (folder / f"{tables.name}-{number}").write_bytes(seed)
