"""Writes tests/released/NAME.tar.xz: small tables by the program as it is now, which every later release must open.

Run it for a release that changes what is stored: PYTHONPATH=tests .deps/venv/bin/python scripts/keep_tables.py NAME.
An archive that has been released is never written again.
"""

import argparse
import json
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from harness import every_type
from harness.hoodlet import Hoodlet
from harness.kafka import Kafka
from harness.model import DELETED, History
from harness.process import ROOT

COMMON = (
    *("--schema", every_type.SCHEMA, "--key", "id", "--order-by", "ts", "--partition-by", "region"),
    *("--compact-every", "3", "--retain-commits", "2", "--keep-min-commits", "3", "--keep-max-commits", "4"),
    *("--small-file-limit", "0", "--remember-deletes", "36500d", "-o", "hoodie.metadata.compact.max.delta.commits=4"),
)
WITH_METADATA = ("-o", "hoodie.metadata.enable=true", "-o", "hoodie.metadata.index.column.stats.enable=true")
TABLES = {
    "v5-cow": ("--index", "bloom"),
    "v5-mor": WITH_METADATA,
    "v6-cow": ("--index", "record"),
    "v6-mor": ("--index", "bucket", "--buckets", "2"),
    "v8-cow": (*WITH_METADATA, "--hive-style"),
    "v8-mor": ("--index", "global_simple"),
    "v9-cow": ("--compression", "snappy"),
    "v9-mor": (*WITH_METADATA, "--index", "record"),
}


def write_table(hoodlet: Hoodlet, kafka: Kafka, name: str) -> dict[str, Any]:
    """Returns what a later release must find."""
    version, _, kind = name.removeprefix("v").partition("-")
    flags = (*COMMON, "--table-version", version, "--type", kind, *TABLES[name])
    history = History(int(version), every_type.random_cells, ["east", "华东"])
    topic = kafka.create_topic(name)
    deleted = {}

    def ingest(*more: str) -> None:
        batch = history.next_batch()
        deleted.update({row["id"]: row for row in batch if row[DELETED]})
        kafka.produce(topic, map(every_type.as_message, batch))
        hoodlet.run("ingest", name, "--brokers", kafka.brokers, "--topic", topic, "--until-caught-up", *flags, *more)

    for _ in range(7):
        ingest()
    if "bucket" not in flags:
        hoodlet.run("cluster", name, "--sort-by", "ts")
    ingest()
    saved, saved_rows = hoodlet.commits(name)[-1], history.model.rows()
    hoodlet.run("savepoint", name, saved)
    hoodlet.write(name, [{"id": "undone", "ts": 1, "region": "east"}], "--compact-every", "100")
    hoodlet.run("rollback", name, hoodlet.commits(name)[-1])
    ingest("--compact-every", "100")
    assert kind == "cow" or any(Path(hoodlet.folder, name).glob("*/.*.log.*"))
    assert hoodlet.read(name) == history.model.rows()
    return {
        "rows": history.model.rows(),
        "deletes": [row for key, row in deleted.items() if history.model.get(key) is None],
        "offset": kafka.end_offsets(topic)[0],
        "savepoint": saved,
        "saved_rows": saved_rows,
        "instants": [entry["instant"] for entry in hoodlet.timeline(name, "--all")],
    }


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """A lock's file names its last holder's machine."""
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return None if member.name.endswith(".lock") else member


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="of the release, such as 0.1.0")
    path = ROOT / f"tests/released/{parser.parse_args().name}.tar.xz"
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as broker_folder:
        hoodlet, kafka = Hoodlet(Path(scratch)), Kafka(Path(broker_folder))
        try:
            kafka.start()
            expected = {name: write_table(hoodlet, kafka, name) for name in TABLES}
        finally:
            kafka.stop()
        Path(scratch, "expected.json").write_text(json.dumps(expected))
        with tarfile.open(path, "x:xz") as archive:
            for entry in sorted(Path(scratch).iterdir()):
                archive.add(entry, entry.name, filter=without_owner)


if __name__ == "__main__":
    main()
