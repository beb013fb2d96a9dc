"""Results as Markdown."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from bench.rig import CORES


def describe_machine() -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / (1 << 30)
    return f"{CORES} cores of {model}, {memory_gib:.0f} GiB; load average {os.getloadavg()[0]:.1f} at the start."


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Labels in the first column, figures in the others; padded so that it also reads well on a terminal."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]

    def line(cells: Sequence[str]) -> str:
        padded = [cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])]
        return f"| {' | '.join(padded)} |"

    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "\n".join(map(line, [header, rule, *rows]))
