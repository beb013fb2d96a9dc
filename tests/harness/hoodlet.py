"""Runs the program under test: build/hoodlet, or the one that the environment variable HOODLET names."""

import os
import shlex
import subprocess
from collections.abc import Iterable
from pathlib import Path

from harness.process import ROOT, Background, environment
from harness.rows import Row, parse_jsonl, sorted_rows, to_jsonl

PROGRAM = Path(os.environ.get("HOODLET", ROOT / "build/hoodlet")).resolve()

Argument = str | int | Path


def command_line(*arguments: Argument) -> list[str]:
    return [str(PROGRAM), *map(str, arguments)]


class Hoodlet:
    """Runs commands in `folder`, so a table may be named by a relative path."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env: dict[str, str] = {}
        self._spawned: list[Background] = []

    def run(
        self, *arguments: Argument, stdin: str = "", status: int | None = 0, env: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Runs to the end, and fails unless the exit status is `status`; None accepts any."""
        command = command_line(*arguments)
        result = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            cwd=self.folder,
            env=environment(**self.env | (env or {})),
            check=False,
        )
        if status is not None and result.returncode != status:
            raise AssertionError(
                f"exit status {result.returncode}, not {status}: {shlex.join(command)}\n{result.stderr}"
            )
        return result

    def spawn(self, *arguments: Argument, env: dict[str, str] | None = None) -> Background:
        """Starts a command that `close` kills if it is still running."""
        log_path = self.folder / f"hoodlet-{len(self._spawned)}.log"
        self._spawned.append(Background(command_line(*arguments), log_path, **self.env | (env or {})))
        return self._spawned[-1]

    def jsonl(self, *arguments: Argument) -> list[Row]:
        """What a command prints, in the order printed."""
        return parse_jsonl(self.run(*arguments, "--output", "jsonl").stdout)

    def write(self, table: Argument, rows: Iterable[Row], *flags: Argument) -> subprocess.CompletedProcess[str]:
        return self.run("write", table, "-", *flags, stdin=to_jsonl(rows))

    def read(self, table: Argument, *flags: Argument) -> list[Row]:
        """The table's rows, in the order of `sorted_rows`."""
        return sorted_rows(self.jsonl("read", table, *flags))

    def sql(self, statement: str, *flags: Argument, **tables: Argument) -> list[Row]:
        bindings = [part for name, table in tables.items() for part in ("-t", f"{name}={table}")]
        return self.jsonl("sql", *bindings, statement, *flags)

    def timeline(self, table: Argument, *flags: Argument) -> list[Row]:
        return self.jsonl("timeline", table, *flags)

    def commits(self, table: Argument) -> list[str]:
        """The instants of completed writes and compactions, oldest first."""
        return [
            entry["instant"]
            for entry in self.timeline(table)
            if entry["state"] == "completed" and entry["action"].endswith("commit")
        ]

    def close(self) -> None:
        for child in self._spawned:
            child.kill()
