"""Runs tests/sim: slices of it under the sanitizers, and in `make soak` the whole of it, optimised."""

import re
import subprocess

import pytest

from harness.process import ROOT, environment

SANITIZED = ROOT / "build/sanitize/tests/sim/simulate"
OPTIMISED = ROOT / "build/tests/sim/simulate"

TABLES = [
    "table-version=5;type=cow;index=bloom",
    "table-version=5;type=mor;hoodie.metadata.enable=true",
    "table-version=6;type=cow;hoodie.metadata.enable=true",
    "table-version=6;type=mor",
    "table-version=8;type=cow;hoodie.write.concurrency.mode=optimistic",
    "table-version=8;type=mor;index=bucket;buckets=1",
    "table-version=9;type=cow;remember-deletes=30d",
    "table-version=9;type=mor;index=record",
]
# The stride of each way in a slice, and in the whole. A step makes tens of thousands of allocations.
STRIDES = {
    "error": (151, 1),
    "lost-reply": (61, 1),
    "full-disk": (47, 1),
    "crash": (37, 1),
    "power-cut": (23, 1),
    "no-memory": (50021, 1009),
}


def simulate(program, *arguments):
    # A process that runs out of memory frees nothing.
    env = environment(ASAN_OPTIONS=f"detect_leaks={int('no-memory' not in arguments)}")
    return subprocess.run([program, *map(str, arguments)], env=env, capture_output=True, text=True, check=False)


def count_faults(program, *arguments):
    result = simulate(program, *arguments)
    assert result.returncode == 0, result.stderr[-5000:]
    print(result.stdout)
    return int(re.match(r"\d+", result.stdout)[0])


@pytest.mark.parametrize(("way", "table"), list(zip(STRIDES, [TABLES[n] for n in (0, 7, 4, 5, 3, 6)], strict=True)))
def test_a_slice_of_each_sweep_loses_nothing(way, table):
    assert count_faults(SANITIZED, "sweep", table, way, STRIDES[way][0]) >= 3


@pytest.mark.soak
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("way", STRIDES)
@pytest.mark.parametrize("table", TABLES)
def test_no_fault_at_any_call_loses_anything(table, way):
    assert count_faults(OPTIMISED, "sweep", table, way, STRIDES[way][1]) > 100


def test_random_histories_keep_every_promise():
    assert count_faults(SANITIZED, "histories", 1, 6) > 0


@pytest.mark.soak
@pytest.mark.parametrize("first_seed", range(0, 10_000, 500))
def test_ten_thousand_histories_keep_every_promise(first_seed):
    assert count_faults(OPTIMISED, "histories", first_seed, 500) > 500


@pytest.mark.parametrize(
    ("plant", "first_seed", "symptom"),
    [
        ("skipped-sync", 2, "damaged|missing"),
        ("early-offsets", 1, "a reader sees"),
        ("eager-cleaner", 9, "have been cleaned"),
    ],
)
def test_a_planted_fault_is_caught_and_its_seed_replays_it(plant, first_seed, symptom):
    caught = simulate(SANITIZED, "histories", first_seed, 100, plant)
    assert caught.returncode == 1
    assert re.search(symptom, caught.stderr), caught.stderr
    command = re.match("FAILED: simulate (.*)", caught.stderr)[1].split()
    assert simulate(SANITIZED, *command).stderr == caught.stderr
