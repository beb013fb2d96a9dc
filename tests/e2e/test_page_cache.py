"""Files that a run will not read again leave the system's cache, and the others stay."""

import ctypes
import mmap
import os
import tempfile
from pathlib import Path

import pytest

from harness.process import ROOT

INSERT = ("--op", "insert", "--small-file-limit", "1MiB")


def is_cached(path):
    """Its middle, since a look at the footer brings the end back."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) as mapped:
        middle = len(mapped) // 2 // mmap.PAGESIZE * mmap.PAGESIZE
        address = ctypes.c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(mapped, middle)))
        answer = ctypes.c_ubyte()
        assert ctypes.CDLL(None).mincore(address, ctypes.c_size_t(1), ctypes.byref(answer)) == 0
    return bool(answer.value & 1)


def cached(table, pattern="*.parquet"):
    """Oldest first."""
    return [is_cached(path) for path in sorted(table.glob(pattern), key=lambda path: path.stat().st_mtime_ns)]


@pytest.fixture
def table():
    """Not under TMPDIR, which may be in memory."""
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
        probe = Path(folder) / "probe"
        with probe.open("wb", buffering=0) as file:
            file.write(b"x")
            os.fsync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        if is_cached(probe):
            pytest.skip("the file system of build/ takes no advice on its cache")
        yield Path(folder) / "table"


@pytest.fixture
def write(hoodlet, table, tmp_path):
    """Writes the same trips each time, which take about 1.5 MiB in Parquet."""
    trips = tmp_path / "trips.jsonl"
    trips.write_text(hoodlet.run("generate", "trips", "-n", "20000").stdout)
    return lambda *flags: hoodlet.run("write", table, trips, "--key", "uuid", *flags)


@pytest.mark.parametrize(
    ("flags", "stays"),
    [
        (("--op", "bulk_insert", "--auto-cluster=false"), False),
        ((*INSERT, "--auto-cluster=false"), False),
        ((*INSERT, "--cluster-below", "1MiB"), False),
        (INSERT, True),
        (("--op", "insert", "--auto-cluster=false"), True),
        (("--op", "upsert", "--small-file-limit", "1MiB", "--auto-cluster=false"), True),
    ],
)
def test_a_new_file_stays_only_for_padding_clustering_or_merging(write, table, flags, stays):
    write(*flags)
    assert cached(table) == [stays]


def test_a_rewritten_file_leaves(write, table):
    write()
    write()
    assert cached(table) == [False, True]


def test_compacted_files_leave(hoodlet, write, table):
    write("--type", "mor")
    write("--auto-compact=false")
    assert cached(table) + cached(table, ".*.log.*") == [True, True]
    hoodlet.run("compact", table)
    assert cached(table) + cached(table, ".*.log.*") == [False, True, False]


def test_clustered_files_leave(hoodlet, write, table):
    write(*INSERT)
    write(*INSERT)
    hoodlet.run("cluster", table)
    assert cached(table) == [False, False, True]
