"""Tables of many small files, and clusterings that were left unfinished."""

from pathlib import Path

from harness.hoodlet import Argument, Hoodlet
from harness.rows import Row, sorted_rows

SCHEMA = "id string, ts long, region string, v string, _hoodie_is_deleted boolean"
FLAGS = ("--schema", SCHEMA, "--key", "id", "--order-by", "ts", "--partition-by", "region", "--small-file-limit", "0")
REGIONS = {"a": "north", "b": "new town"}


def row(key: object, ts: int = 1, v: str | None = "x", region: str = "north", *, deleted: bool = False) -> Row:
    return {"id": str(key), "ts": ts, "region": region, "v": v, "_hoodie_is_deleted": deleted}


def scatter(hoodlet: Hoodlet, table: Path, *flags: Argument) -> dict[str, Row]:
    """Three file groups in each of two partitions, then an update and a delete. Gives the rows by key."""
    rows: dict[str, Row] = {}
    for commit in range(3):
        batch = [row(f"{letter}{n}{commit}", region=region) for n in range(3) for letter, region in REGIONS.items()]
        hoodlet.write(table, batch, *FLAGS, *flags)
        rows |= {each["id"]: each for each in batch}
    rows["a00"] = row("a00", 2, "updated")
    del rows["a11"]
    hoodlet.write(table, [rows["a00"], row("a11", 2, deleted=True)])
    return rows


def in_order(rows: dict[str, Row]) -> list[Row]:
    return sorted_rows(rows.values())


def pending(hoodlet: Hoodlet, table: Path) -> list[Row]:
    return [entry for entry in hoodlet.timeline(table) if entry["state"] != "completed"]


def leave_pending(hoodlet: Hoodlet, table: Path, state: str, *flags: Argument) -> str:
    """Clusters the table, and takes that back to `requested` or `inflight`. Gives the instant."""
    hoodlet.run("cluster", table, *flags)
    instant = hoodlet.commits(table)[-1]
    undone = list(table.glob(f".hoodie/**/{instant}*.replacecommit"))
    if state == "requested":
        undone += [*table.glob(f".hoodie/**/{instant}.*.inflight"), *table.glob(f"*/*_{instant}.parquet")]
    else:
        markers = table / ".hoodie/.temp" / instant
        markers.mkdir(parents=True)
        (markers / "MARKERS.type").write_text("TIMELINE_SERVER_BASED")
        made = table.glob(f"*/*_{instant}.parquet")
        (markers / "MARKERS0").write_text("".join(f"{path.relative_to(table)}.marker.CREATE\n" for path in made))
    for path in undone:
        path.unlink()
    assert [(entry["instant"], entry["state"]) for entry in pending(hoodlet, table)] == [(instant, state)]
    return instant
