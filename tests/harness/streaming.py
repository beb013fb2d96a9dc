"""One table fed from Kafka, and what its commits say."""

import base64
import json
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

import fastavro

from harness.hoodlet import Argument, Hoodlet
from harness.process import Background
from harness.rows import Row

TABLE_FLAGS = ("--schema", "id string, ts long, v string", "--key", "id", "--order-by", "ts")


def rows(text: str) -> list[Row]:
    """`a/5/x b/1/y` stands for the rows with these values of id, ts and v."""
    return [{"id": key, "ts": int(ts), "v": v} for key, ts, v in (word.split("/") for word in text.split())]


def numbered(prefix: str, count: int, start: int = 0) -> list[Row]:
    """Rows with distinct keys, in the order in which a table is read."""
    return [{"id": f"{prefix}{number:07}", "ts": 1, "v": "x"} for number in range(start, start + count)]


def read_extra(commit: Path) -> dict[str, str]:
    """The extra metadata in a completed commit's file, read without Hoodlet."""
    with commit.open("rb") as file:
        record: Any = next(fastavro.reader(file))
    return dict(record["extraMetadata"])


def commit_extras(table: Path) -> list[dict[str, str]]:
    """That of each active commit, oldest first."""
    extras = []
    for path in sorted((table / ".hoodie/timeline").glob("*_*.*commit")):
        with suppress(FileNotFoundError):  # A live run has archived it.
            extras.append(read_extra(path))
    return extras


class Stream:
    """Runs `hoodlet ingest`. Flags given to a call come last, so they win."""

    def __init__(self, hoodlet: Hoodlet, table: Path, brokers: str, *flags: Argument) -> None:
        self.hoodlet = hoodlet
        self.table = table
        self.command = ("ingest", table, "--brokers", brokers, *flags)

    def catch_up(
        self, *flags: Argument, status: int | None = 0, env: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        return self.hoodlet.run(*self.command, "--until-caught-up", *flags, status=status, env=env)

    def fail(self, *flags: Argument, status: int = 1) -> str:
        """The error, which must be the last line and the only one of its kind."""
        lines = self.catch_up(*flags, status=status).stderr.splitlines()
        assert [line for line in lines if line.startswith("error:")] == lines[-1:]
        return lines[-1]

    def start(self, *flags: Argument) -> Background:
        running = self.hoodlet.spawn(*self.command, "--trigger", "100ms", *flags)
        running.wait_for_log("reading ")
        return running

    def rows(self) -> list[Row]:
        return self.hoodlet.read(self.table)

    def commits(self) -> list[dict[str, str]]:
        """The extra metadata of the commits that ingestion made."""
        return [extra for extra in commit_extras(self.table) if "hoodlet.messages.read" in extra]

    def checkpoints(self) -> list[dict[str, list[int]]]:
        """For each commit, the offsets of each topic in the order of its partitions."""
        return [
            {
                name: list(topic["offsets"].values())
                for name, topic in json.loads(extra["hoodlet.kafka.offsets"]).items()
            }
            for extra in self.commits()
        ]

    def checkpoint(self) -> dict[str, list[int]]:
        return (self.checkpoints() or [{}])[-1]

    def wait_for_checkpoint(self, running: Background, offsets: dict[str, list[int]]) -> None:
        running.wait_until(lambda: self.checkpoint() == offsets, f"the checkpoint {offsets}")


def dead_letters(folder: Path) -> list[Row]:
    """In the order of their files, with key and value as bytes."""
    letters = [json.loads(line) for path in sorted(folder.glob("*.jsonl")) for line in path.read_text().splitlines()]
    for letter in letters:
        for name in ("key", "value"):
            letter[name] = None if letter[name] is None else base64.b64decode(letter[name], validate=True)
    return letters


def outcomes(commit: dict[str, str]) -> dict[str, int]:
    """The counts in a commit's extra metadata that are not zero. Fails unless they add up."""
    counts = {
        key.rpartition(".")[2]: int(value)
        for key, value in commit.items()
        if key.startswith(("hoodlet.messages.", "hoodlet.rows."))
    }
    ends = ("applied", "stale", "filtered", "tombstones", "dead")
    assert counts["read"] + counts.get("extra", 0) == sum(counts[end] for end in ends), counts
    return {name: count for name, count in counts.items() if count}
