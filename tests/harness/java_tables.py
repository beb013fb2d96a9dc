"""Tables that Java Hudi wrote, from the outside test data. Tests that use them ask for the fixture `shared`."""

from pathlib import Path
from zipfile import ZipFile

from harness.process import ROOT

FOLDER = ROOT.parent / "shared/tables"


def unzip(name: str, destination: Path) -> Path:
    with ZipFile(FOLDER / f"{name}.zip") as archive:
        archive.extractall(destination)
    return destination


def properties(table: Path) -> dict[str, str]:
    lines = (table / ".hoodie/hoodie.properties").read_text().splitlines()
    return dict(line.split("=", 1) for line in lines if line and not line.startswith("#"))
