"""A schema with every column type, and values from the edges of each."""

import base64
import random
import struct
from typing import Any

from harness.model import DELETED
from harness.rows import Row


def widened(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


# Column: its type as Spark prints it, and its values. Older dates are left out: Spark guards its change of calendar.
COLUMNS: dict[str, tuple[str, list[Any]]] = {
    "flag": ("boolean", [True, False]),
    "small": ("int", [0, -1, 2**31 - 1, -(2**31)]),
    "big": ("bigint", [0, 2**53 + 1, 2**63 - 1, -(2**63)]),
    "ratio": ("float", [0.0, widened(177.6), widened(-1e-30), widened(3.4e38)]),
    "amount": ("double", [0.1, -19.1, 5e-324, 1.7976931348623157e308]),
    "price": ("decimal(5,2)", ["0.00", "1.28", "-0.01", "999.99", "-999.99"]),
    "total": ("decimal(18,4)", ["1.0000", "-12345678901234.5678", "99999999999999.9999"]),
    "exact": ("decimal(38,10)", ["0.0000000001", "-1.5000000000", "9999999999999999999999999999.9999999999"]),
    "note": ("string", ["", "007", "华东 🚕", 'quote " slash \\ line \n tab \t nul \x00', "long " * 300]),
    "blob": ("binary", ["", "00", "ff00fe80", "ab" * 200]),
    "day": ("date", ["1970-01-01", "1969-12-31", "2024-02-29", "9999-12-31"]),
    "moment": (
        "timestamp",
        ["1970-01-01T00:00:00.000000Z", "1969-12-31T23:59:59.999999Z", "2024-03-01T16:30:00.123456Z"],
    ),
    "place": (
        "struct<name:string,fee:decimal(9,2),seen:struct<at:timestamp,times:int>>",
        [
            {"name": "pier", "fee": "-3.50", "seen": {"at": "2001-02-03T04:05:06.000007Z", "times": 3}},
            {"name": None, "fee": None, "seen": {"at": None, "times": None}},
            {"name": "", "fee": "0.00", "seen": None},
        ],
    ),
    "tags": ("array<string>", [[], ["a"], ["a", "", "华"], ["b", None]]),
    "grid": ("array<array<int>>", [[], [[]], [[1, 2], [], [3]]]),
    "stops": (
        "array<struct<name:string,day:date>>",
        [[], [{"name": "a", "day": "2020-01-02"}, {"name": None, "day": None}]],
    ),
    "counts": ("map<string,bigint>", [{}, {"a": 1}, {"": -1, "b": None, "华": 2**62}]),
    "routes": ("map<string,array<double>>", [{}, {"a": [], "b": [1.5, -2.25]}]),
}

TYPES = {
    "id": "string",
    "ts": "bigint",
    "region": "string",
    **{name: kind for name, (kind, _) in COLUMNS.items()},
    DELETED: "boolean",
}
SCHEMA = ", ".join(f"{name} {kind}" for name, kind in TYPES.items())


def random_cells(source: random.Random) -> Row:
    return {name: source.choice([*values, None]) for name, (_, values) in COLUMNS.items()}


def cells_that_java_can_write(source: random.Random) -> Row:
    """With its default layout of Parquet lists, Java Hudi fails on a null element, in its own tables too."""
    cells = random_cells(source)
    return cells | {"tags": cells["tags"] and [tag for tag in cells["tags"] if tag is not None]}


def as_message(row: Row) -> Row:
    """A canonical row as a producer spells it: JSON carries binary as base64."""
    return row if row["blob"] is None else row | {"blob": base64.b64encode(bytes.fromhex(row["blob"])).decode()}
