"""Each parser that we wrote, given damaged input under the sanitizers."""

import re
import shutil
import subprocess

import pytest

from harness import fuzz_seeds, released
from harness.process import ROOT, environment

# A larger allocation fails, and in our own code that is a crash: no length in a small input may ask for it.
MOST_MIB = 64


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    released.unpack(released.ARCHIVES[-1], folder)
    return folder


@pytest.fixture(scope="module")
def tables_by_java(tmp_path_factory):
    """Empty without the outside test data."""
    folder = tmp_path_factory.mktemp("java")
    for archive in (ROOT.parent / "shared/tables").glob("*.zip"):
        shutil.unpack_archive(archive, folder / archive.stem)
    return folder


def fuzz(target, *command):
    """Returns how many inputs were tried."""
    env = environment(
        FUZZ_TARGET=target,
        ASAN_OPTIONS=f"max_allocation_size_mb={MOST_MIB}:allocator_may_return_null=1:allow_addr2line=1",
    )
    result = subprocess.run(command, env=env, capture_output=True, text=True, errors="replace", check=False)
    assert result.returncode == 0, result.stderr[-5000:]
    return int(re.search(r"^Done (\d+) runs", result.stdout + result.stderr, re.MULTILINE)[1])


@pytest.mark.parametrize("target", fuzz_seeds.TARGETS)
def test_seeded_damage_harms_no_parser(target, tables, tmp_path):
    fuzz_seeds.write_seeds(target, tables, tmp_path)
    seeds = sorted(tmp_path.iterdir())
    assert fuzz(target, ROOT / "build/sanitize/fuzz/fuzz_seeded", "500", *seeds) == len(seeds) + 500


@pytest.mark.soak
@pytest.mark.timeout(900)
@pytest.mark.parametrize("target", fuzz_seeds.TARGETS)
def test_ten_minutes_of_libfuzzer_harm_no_parser(target, tables, tables_by_java):
    """The corpus stays in build/fuzz, so each run goes on from the last; an input that fails is saved beside it."""
    corpus = ROOT / "build/fuzz/corpus" / target
    for folder in (tables, tables_by_java):
        fuzz_seeds.write_seeds(target, folder, corpus)
    flags = ["-max_total_time=600", "-timeout=20", "-max_len=32768", f"-artifact_prefix={corpus}-"]
    assert fuzz(target, ROOT / "build/fuzz/fuzz/fuzz_guided", *flags, corpus) > 1000
