"""The tables that releases have left in tests/released, which scripts/keep_tables.py wrote."""

import json
import subprocess
from pathlib import Path
from typing import Any

from harness.process import ROOT

ARCHIVES = sorted((ROOT / "tests/released").glob("*.tar.xz"))
TABLE_NAMES = [f"v{version}-{kind}" for version in (5, 6, 8, 9) for kind in ("cow", "mor")]


def unpack(archive: Path, folder: Path) -> dict[str, Any]:
    """Returns, by the name of each table, what it holds."""
    subprocess.run(["tar", "--extract", "--file", archive, "--directory", folder], check=True)
    return dict(json.loads((folder / "expected.json").read_text()))
