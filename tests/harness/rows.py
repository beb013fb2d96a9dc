"""Rows in the canonical form that `hoodlet --output jsonl` prints, parsed into dictionaries.

Decimals, dates and timestamps are text ("1.50", "2023-04-01", "2023-04-01T17:01:00.000000Z"), binary is lower-case
hex, and a float is widened to a double.
"""

import json
from collections.abc import Iterable
from typing import Any

Row = dict[str, Any]

META_COLUMNS = (
    "_hoodie_commit_time",
    "_hoodie_commit_seqno",
    "_hoodie_record_key",
    "_hoodie_partition_path",
    "_hoodie_file_name",
)


def parse_jsonl(text: str) -> list[Row]:
    # Not splitlines(), which also breaks at separators that JSON strings may hold, such as U+2028.
    return [json.loads(line) for line in text.split("\n") if line]


def to_jsonl(rows: Iterable[Row]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def sorted_rows(rows: Iterable[Row]) -> list[Row]:
    """One order for any rows, so that two answers compare as lists and a duplicate shows."""
    return sorted(rows, key=lambda row: json.dumps(row, sort_keys=True))
