"""The writer of hudi-rs, which has no Kafka source, given the same trips from memory."""

import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from bench.measure import Cost, cost_in_process
from bench.rig import progress
from harness.hoodlet import command_line
from harness.process import DEPS, ROOT, environment
from harness.spark import as_text

NAME = "hudi-rs 0.6.0-rc.1, from memory"
TARGET = ROOT / "build/hudi_rs"


@cache
def program() -> Path | None:
    """None without Rust."""
    if not shutil.which("cargo"):
        progress("hudi-rs is left out: there is no cargo to build it with")
        return None
    manifest = ROOT / "bench/hudi_rs/Cargo.toml"
    build: list[str | Path] = ["cargo", "build", "--release", "--manifest-path", manifest, "--target-dir", TARGET]
    subprocess.run(build, env=environment(PROTOC=str(DEPS / "build/bin/protoc")), check=True)
    return TARGET / "release/hudi_rs_writer"


def cost_of_writing(
    writer: Path, table: Path, records: int, keys: int | None, per_commit: int, options: Mapping[str, object]
) -> Cost:
    rows = table.with_suffix(".jsonl")
    generate = command_line("generate", "trips", "--seed", 1, "-n", records, *(["--keys", str(keys)] if keys else []))
    with rows.open("wb") as file:
        subprocess.run(generate, stdout=file, env=environment(), check=True)
    settings = as_text(options)
    kind = ["upsert" if keys else "append", settings.pop("hoodie.datasource.write.table.type"), str(per_commit)]
    command: list[str | Path] = [writer, table, rows, *kind, *(f"{key}={value}" for key, value in settings.items())]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, env=environment()
    ) as child:

        def expect(line: bytes, after: bytes = b"") -> None:
            assert child.stdin
            assert child.stdout
            child.stdin.write(after)
            if child.stdout.readline() != line:
                raise ChildProcessError("hudi-rs has failed")

        expect(b"ready\n")
        rows.unlink()
        return cost_in_process(child.pid, lambda: expect(b"done\n", after=b"\n"))
