"""Kills or freezes a run at the steps at which it changes a file, with the `killer` fixture."""

import itertools
import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.hoodlet import Argument, Hoodlet
from harness.process import Background, wait_until
from harness.streaming import Stream


def fail_at_each_step(
    stream: Stream,
    killer: Path,
    folder: Path,
    before: Path | None,
    *,
    only_in: str = "",
    stride: int = 1,
    fills_disk: bool = False,
) -> Iterator[subprocess.CompletedProcess[str]]:
    """Yields each run that was killed, or found the disk full, at a step under `folder / only_in`.

    For each run, `folder` starts as a copy of `before`, or absent.
    """
    for step in itertools.count(1, stride):
        shutil.rmtree(folder, ignore_errors=True)
        if before:
            shutil.copytree(before, folder)
        env = {"LD_PRELOAD": str(killer), "KILL_UNDER": str(folder / only_in), "KILL_AT_STEP": str(step)}
        env |= {"ASAN_OPTIONS": "verify_asan_link_order=0"} | ({"FILL_DISK": "1"} if fills_disk else {})
        result = stream.catch_up(status=None, env=env)
        if result.returncode == 0:
            return
        assert result.returncode == (1 if fills_disk else -signal.SIGKILL), result.stderr
        yield result


def kill_at_each_step(
    hoodlet: Hoodlet, killer: Path, table: Path, *arguments: Argument, stdin: str = "", stride: int = 1
) -> Iterator[int]:
    """Yields each step at which a command was killed, on `table` as it was at first. At last it runs to its end."""
    before = table.with_name(table.name + "-before")
    shutil.rmtree(before, ignore_errors=True)
    shutil.copytree(table, before)
    for step in itertools.count(1, stride):
        env = {"LD_PRELOAD": str(killer), "KILL_UNDER": str(table), "KILL_AT_STEP": str(step)}
        result = hoodlet.run(
            *arguments, stdin=stdin, status=None, env=env | {"ASAN_OPTIONS": "verify_asan_link_order=0"}
        )
        if result.returncode == 0:
            return
        assert result.returncode == -signal.SIGKILL, result.stderr
        yield step
        shutil.rmtree(table)
        shutil.copytree(before, table)


def killed_at_step(hoodlet: Hoodlet, killer: Path, table: Path, rows: str, is_wanted: Callable[[], object]) -> bool:
    """Leaves `table` as the first kill of a write leaves it after which `is_wanted` holds; false if none does."""
    return any(is_wanted() for _ in kill_at_each_step(hoodlet, killer, table, "write", table, "-", stdin=rows))


def is_frozen(pid: int) -> bool:
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("T")


@contextmanager
def frozen(pid: int) -> Iterator[None]:
    os.kill(pid, signal.SIGSTOP)
    try:
        wait_until(lambda: is_frozen(pid), f"process {pid} to stop")
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def freeze_at(hoodlet: Hoodlet, killer: Path, part: str, count: int, *arguments: Argument) -> Background:
    """Runs a command until it is about to open a path with `part` in it for writing, for the `count`-th time."""
    env = {"LD_PRELOAD": str(killer), "STOP_AT": part, "STOP_AT_COUNT": str(count)}
    lease = () if "--lease" in arguments else ("--lease", "1h")
    running = hoodlet.spawn(*arguments, *lease, env=env | {"ASAN_OPTIONS": "verify_asan_link_order=0"})
    running.wait_until(lambda: is_frozen(running.process.pid), f"opening {part}")
    return running


def thaw(running: Background) -> int:
    """Lets it run to its end, and returns its status."""
    running.process.send_signal(signal.SIGCONT)
    return running.wait()
