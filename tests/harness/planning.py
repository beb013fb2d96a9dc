"""Holds queries that are planned from the metadata table against the same ones on a listing."""

from collections.abc import Sequence
from pathlib import Path

from harness.hoodlet import Hoodlet
from harness.rows import parse_jsonl

USED = ("-o", "hoodie.metadata.enable=true")
UNUSED = ("-o", "hoodie.metadata.enable=false")
NUMBERS = ("INTEGER", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL")


def literal(text: str, kind: str) -> str:
    """Spelt so that a scan is told of it."""
    if kind.startswith(NUMBERS) and text.lstrip("-")[0].isdigit():
        return text
    quoted = "'{}'".format(text.replace("'", "''"))
    return f"{quoted}::{kind}" if kind.startswith((*NUMBERS, "BLOB")) else quoted


def conditions_on_every_column(hoodlet: Hoodlet, table: Path) -> list[str]:
    """Comparisons with each column's least and greatest value, where a bound that is off by one would show."""
    kinds = {row["column_name"]: row["column_type"] for row in hoodlet.sql("describe t", t=table)}
    plain = [name for name, kind in kinds.items() if not any(word in kind for word in ("STRUCT", "MAP", "["))]
    bounds = ", ".join(f"[min({name})::varchar, max({name})::varchar] as {name}" for name in plain)
    conditions = []
    for name, extremes in hoodlet.sql(f"select {bounds} from t", *UNUSED, t=table)[0].items():
        if name.startswith("_hoodie") and name != "_hoodie_record_key":
            continue
        conditions.append(f"{name} is null")
        if extremes[0] is not None:
            least, greatest = (literal(each, kinds[name]) for each in extremes)
            conditions += [f"{name} in ({least}, {greatest})", f"{name} >= {greatest}"]
    return conditions


def assert_same_rows_as_listing(hoodlet: Hoodlet, table: Path, conditions: Sequence[str]) -> None:
    rows = "list(_hoodie_commit_seqno order by _hoodie_commit_seqno)"
    script = "".join(f"select {rows} as found from t where {each};\n" for each in conditions)
    planned = hoodlet.run("sql", "-t", f"t={table}", *USED, stdin=script)
    assert "metadata table" not in planned.stderr
    at_once = ", ".join(f"{rows} filter ({each}) as c{number}" for number, each in enumerate(conditions))
    listed = hoodlet.sql(f"select {at_once} from t", *UNUSED, t=table)[0].values()
    found = [row["found"] for row in parse_jsonl(planned.stdout)]
    assert dict(zip(conditions, found, strict=True)) == dict(zip(conditions, listed, strict=True))


def data_files(table: Path) -> list[Path]:
    found = (path for pattern in ("*.parquet", ".*.log.*") for path in table.rglob(pattern))
    return sorted(path for path in found if ".hoodie" not in path.relative_to(table).parts)


def spoil_groups_without(hoodlet: Hoodlet, table: Path, condition: str) -> dict[Path, bytes]:
    """Overwrites the files of every file group in which no row meets the condition. Returns what they held."""

    def group_of(name: str) -> str:
        return name.lstrip(".").split("_")[0]

    names = hoodlet.sql(f"select _hoodie_file_name as name from t where {condition}", *UNUSED, t=table)
    needed = {group_of(row["name"]) for row in names}
    held = {path: path.read_bytes() for path in data_files(table) if group_of(path.name) not in needed}
    for path, content in held.items():
        path.write_bytes(b"x" * len(content))
    return held
