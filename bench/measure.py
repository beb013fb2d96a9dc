"""Time, CPU and memory, as the kernel counts them."""

import json
import math
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness.process import environment

MIB = 1 << 20
SAMPLE_S = 0.2

# A child's peak memory starts from its parent's, so the measured program gets a parent that holds next to nothing.
LAUNCHER = """
import os, sys, time
start = time.monotonic()
silence = (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[silence]), 0)
print([time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, usage.ru_stime])
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_bytes: int
    kernel_s: float = math.nan
    """Part of `cpu_s`; known only of a whole process."""

    def __str__(self) -> str:
        return f"{self.wall_s:.2f} s, {self.cpu_s:.2f} CPU-s, {self.peak_bytes / MIB:.0f} MiB"


def median_cost(costs: Sequence[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.cpu_s)[(len(costs) - 1) // 2]


def run_measured(
    command: Sequence[str | Path], env: Mapping[str, str] | None = None
) -> tuple[Cost, subprocess.CompletedProcess[str]]:
    """The whole life of a process, its start included. Its output is dropped."""
    launch = [sys.executable, "-I", "-S", "-c", LAUNCHER, *command]
    result = subprocess.run(launch, capture_output=True, text=True, env=environment(**(env or {})), check=False)
    return Cost(*json.loads(result.stdout)), result


def cost_of_command(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Cost:
    cost, result = run_measured(command, env)
    if result.returncode != 0:
        raise ChildProcessError(f"{shlex.join(map(str, command))} failed:\n{result.stderr[-4000:]}")
    return cost


def cost_in_process(pid: int, work: Callable[[], object]) -> Cost:
    """What the running process `pid` spends while `work` runs. Its children are left out."""
    proc = Path(f"/proc/{pid}")

    def cpu_s() -> float:
        user_ticks, system_ticks = (proc / "stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")

    (proc / "clear_refs").write_text("5")  # Resets the peak to the present size; see proc(5).
    start_s, start_cpu_s = time.monotonic(), cpu_s()
    work()
    peak_kib = int(re.findall(r"VmHWM:\s*(\d+)", (proc / "status").read_text())[0])
    return Cost(time.monotonic() - start_s, cpu_s() - start_cpu_s, peak_kib * 1024)


def read_trees(roots: Sequence[int]) -> dict[int, tuple[float, int]]:
    """The CPU time and resident bytes of these processes and of all their descendants."""
    fields = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):  # It has ended.
            fields[int(stat.parent.name)] = stat.read_text().rsplit(")", 1)[1].split()
    members = [pid for pid in roots if pid in fields]
    for parent in members:
        members += [pid for pid, own in fields.items() if int(own[1]) == parent]
    tick_s, page_bytes = 1 / os.sysconf("SC_CLK_TCK"), os.sysconf("SC_PAGE_SIZE")
    return {pid: (sum(map(int, fields[pid][11:13])) * tick_s, int(fields[pid][21]) * page_bytes) for pid in members}


def cost_in_trees(roots: Sequence[int], work: Callable[[], object]) -> Cost:
    """What `roots` and their descendants spend while `work` runs. They are watched, since nobody waits for Spark's
    Python workers, so the time of one that ends is added to no parent's."""
    before, start_s = read_trees(roots), time.monotonic()
    latest, peak_bytes, is_done = dict(before), 0, False
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(work)
        while not is_done:
            is_done = bool(wait([running], SAMPLE_S).done)
            now = read_trees(roots)
            latest |= now
            peak_bytes = max(peak_bytes, sum(size for _, size in now.values()))
    running.result()
    cpu_s = sum(seconds for seconds, _ in latest.values()) - sum(seconds for seconds, _ in before.values())
    return Cost(time.monotonic() - start_s, cpu_s, peak_bytes)


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
