"""Time, CPU and memory, as the kernel counts them."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.process import environment

MIB = 1 << 20

# A child's peak memory starts from its parent's, so the measured program gets a parent that holds next to nothing.
LAUNCHER = """
import os, sys, time
start = time.monotonic()
silence = (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[silence]), 0)
print([time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024])
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.wall_s:.2f} s, {self.cpu_s:.2f} CPU-s, {self.peak_bytes / MIB:.0f} MiB"


def median_cost(costs: Sequence[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.cpu_s)[(len(costs) - 1) // 2]


def cost_of_command(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Cost:
    """The whole life of a process, its start included."""
    launch = [sys.executable, "-I", "-S", "-c", LAUNCHER, *command]
    result = subprocess.run(launch, capture_output=True, text=True, env=environment(**(env or {})), check=False)
    if result.returncode != 0:
        raise ChildProcessError(f"{shlex.join(map(str, command))} failed:\n{result.stderr[-4000:]}")
    return Cost(*json.loads(result.stdout))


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


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
