"""Kills or freezes a run at the steps at which it changes a file, with the `killer` fixture."""

import itertools
import shutil
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness.hoodlet import Argument, Hoodlet
from harness.process import Background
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


def is_frozen(pid: int) -> bool:
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("T")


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
