"""Delivers build/package: under a prefix, as a tarball, or as a wheel. It is also the build backend that pip calls."""

from __future__ import annotations

import argparse
import base64
import csv
import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from bundle import LICENSES, PRIVATE, ROOT, TREE

VERSION = re.findall(r"project\(hoodlet VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
GLIBC = re.findall(r"sysroot_linux-64=(\d+)\.(\d+)", (ROOT / "environment.yml").read_text())[0]
NAME = f"hoodlet-{VERSION}"
TAG = f"py3-none-manylinux_{'_'.join(GLIBC)}_x86_64"

METADATA = f"""\
Metadata-Version: 2.4
Name: hoodlet
Version: {VERSION}
Summary: Streams Kafka into Apache Hudi tables, and reads, writes and looks after them, with no JVM
License-Expression: Apache-2.0
Requires-Python: >=3.10
Requires-Dist: pyarrow>=15
Description-Content-Type: text/markdown

"""

# pip gives it the right first line. It imports nothing of ours, which would take longer than most commands.
LAUNCHER = """\
#!python
import importlib.util, os, sys

program = os.path.join(os.path.dirname(importlib.util.find_spec("hoodlet").origin), "_bundle/bin/hoodlet")
os.execv(program, ["hoodlet", *sys.argv[1:]])
"""


def files_under(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each file or link, with its path within `folder`."""
    for path in sorted(folder.rglob("*")):
        if not path.is_dir() and not {"__pycache__", "_bundle"}.intersection(path.relative_to(folder).parts):
            yield path, path.relative_to(folder)


def mode_of(path: Path) -> int:
    """For everybody to use, whatever the umask was."""
    return 0o755 if os.access(path, os.X_OK) else 0o644


def install(prefix: Path) -> None:
    os.umask(0o022)
    for outdated in (PRIVATE, LICENSES):
        shutil.rmtree(prefix / outdated, ignore_errors=True)
    for source, name in files_under(TREE):
        target = prefix / name
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)  # A program that is running keeps the old file.
        shutil.copyfile(source, target, follow_symlinks=False)
        if not source.is_symlink():
            target.chmod(mode_of(source))


def write_tarball(folder: Path) -> Path:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        member.mode = 0o755 if member.mode & 0o100 else 0o644
        return member

    path = folder / f"{NAME}-linux-x86_64.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(TREE, NAME, filter=anonymous)
    return path


def wheel_contents() -> Iterator[tuple[str, bytes, int]]:
    for source, name in files_under(ROOT / "python"):
        yield str(name), source.read_bytes(), 0o644
    for source, name in files_under(TREE):
        if name.is_relative_to("share/doc/hoodlet"):
            yield f"{NAME}.dist-info/licenses/{name.relative_to('share/doc/hoodlet')}", source.read_bytes(), 0o644
        elif name.parts[0] == "share":
            yield f"{NAME}.data/data/{name}", source.read_bytes(), 0o644
        elif name.parts[0] == "bin" or name.is_relative_to(PRIVATE) or name.name == "libhoodlet.so.0":
            yield f"hoodlet/_bundle/{name}", source.read_bytes(), mode_of(source)
    yield f"{NAME}.data/scripts/hoodlet", LAUNCHER.encode(), 0o755
    yield f"{NAME}.dist-info/METADATA", METADATA.encode() + (ROOT / "README.md").read_bytes(), 0o644
    wheel = f"Wheel-Version: 1.0\nGenerator: hoodlet\nRoot-Is-Purelib: false\nTag: {TAG}\n"
    yield f"{NAME}.dist-info/WHEEL", wheel.encode(), 0o644


def write_wheel(folder: Path, compression: int = zipfile.ZIP_DEFLATED) -> Path:
    path = folder / f"{NAME}-{TAG}.whl"
    record_name = f"{NAME}.dist-info/RECORD"
    record = io.StringIO()
    with zipfile.ZipFile(path, "w") as archive:

        def add(name: str, content: bytes, mode: int) -> None:
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100000 | mode) << 16
            archive.writestr(member, content, compression)

        for name, content, mode in wheel_contents():
            add(name, content, mode)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            csv.writer(record).writerow([name, f"sha256={digest}", len(content)])
        add(record_name, f"{record.getvalue()}{record_name},,\n".encode(), 0o644)
    return path


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    """So that pip can look at the package without building it."""
    folder = Path(metadata_directory, f"{NAME}.dist-info")
    folder.mkdir()
    (folder / "METADATA").write_bytes(METADATA.encode() + (ROOT / "README.md").read_bytes())
    return folder.name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None) -> str:
    # pip's isolation would also hide the packages that the build installs for itself.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(["make", "package", f"PYTHON={sys.executable}"], cwd=ROOT, env=environment, check=True)
    return write_wheel(Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    path = Path(sdist_directory, f"{NAME}.tar.gz").absolute()
    about = f"--add-virtual-file={NAME}/PKG-INFO:{METADATA}"
    subprocess.run(["git", "archive", f"--prefix={NAME}/", about, "--output", path, "HEAD"], cwd=ROOT, check=True)
    return path.name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["install", "dist"])
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    folder = arguments.folder.expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if arguments.action == "install":
            install(folder)
            print(f"Installed {folder / 'bin/hoodlet'}")
        else:
            print(write_tarball(folder), write_wheel(folder), sep="\n")
    except OSError as failure:
        sys.exit(f"cannot write under {folder}: {failure}")


if __name__ == "__main__":
    main()
