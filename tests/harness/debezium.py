"""Debezium's change events for one source table, in the forms that Kafka Connect's converters give them."""

from typing import Any

from harness.rows import Row

UNAVAILABLE = "__debezium_unavailable_value"


def change(op: str, position: int, row: Row, database: str = "postgres") -> Row:
    """MySQL starts a new log every 25 positions, so `pos` alone would order the events wrongly."""
    place = {"file": f"bin.{999999 + position // 25:06}", "pos": position % 25, "row": 0}
    return {
        "before": row if op == "d" else None,
        "after": None if op == "d" else row,
        "source": {"lsn": position} if database == "postgres" else place,
        "op": op,
    }


def wrapped(columns: list[Row], event: Row) -> Row:
    """As the JSON converter writes it with `schemas.enable=true`."""
    sides = [{"type": "struct", "fields": columns, "optional": True, "field": side} for side in ("before", "after")]
    return {"schema": {"type": "struct", "fields": [*sides, {"type": "string", "field": "op"}]}, "payload": event}


def avro_envelope(columns: dict[str, Any]) -> Row:
    """For Postgres. Every column is optional."""
    fields = [{"name": name, "type": ["null", kind], "default": None} for name, kind in columns.items()]
    source = {"type": "record", "name": "Source", "fields": [{"name": "lsn", "type": ["null", "long"]}]}
    members = {
        "before": ["null", {"type": "record", "name": "Value", "fields": fields}],
        "after": ["null", "Value"],
        "source": source,
        "op": "string",
    }
    return {"type": "record", "name": "Envelope", "fields": [{"name": n, "type": t} for n, t in members.items()]}
