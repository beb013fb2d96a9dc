"""kill -9 at every step of a table service or a restore. Readers see no change, and the next write mends it."""

import itertools
import shutil
import signal

import pytest

from harness.rows import to_jsonl
from harness.streaming import TABLE_FLAGS, rows
from harness.table_files import data_files

SETTINGS = ("--compact-every", 1, "--retain-commits", 1, "--keep-min-commits", 2, "--keep-max-commits", 3)
SLOW = pytest.mark.soak


def kill_at_each_step(hoodlet, table, killer, *command, stdin=""):
    """Yields after each killed run, all of which start from the table as it is now."""
    before = shutil.copytree(table, table.with_name("before"))
    aim = {"LD_PRELOAD": str(killer), "KILL_UNDER": str(table), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    for step in itertools.count(1):
        result = hoodlet.run(*command, stdin=stdin, status=None, env=aim | {"KILL_AT_STEP": str(step)})
        if result.returncode == 0:
            assert step > 8
            return
        assert result.returncode == -signal.SIGKILL, result.stderr
        yield
        shutil.rmtree(table)
        shutil.copytree(before, table)


def make_history(hoodlet, table, version):
    """Two slices, the newer with a log, and no service has run by itself."""
    flags = (*TABLE_FLAGS, "--type", "mor", "--table-version", version, "--services=false", *SETTINGS)
    hoodlet.write(table, rows("a/1/x b/1/x"), *flags)
    hoodlet.write(table, rows("a/2/x"))
    hoodlet.run("compact", table)
    hoodlet.write(table, rows("b/2/x"))


def assert_next_write_mends_everything(hoodlet, table, commits_before):
    hoodlet.write(table, rows("a/9/x"), "--services=true")
    timeline = hoodlet.timeline(table, "--all")
    instants = [entry["instant"] for entry in timeline]
    assert {entry["state"] for entry in timeline} == {"completed"}
    assert len(instants) == len(set(instants))
    assert set(commits_before) <= set(instants)
    assert len([path for path in data_files(table) if path.endswith(".parquet")]) == 2
    assert hoodlet.read(table) == rows("a/9/x b/2/x")


@pytest.mark.parametrize(
    ("service", "version"),
    [
        pytest.param("compact", 9, marks=SLOW),
        ("clean", 8),
        ("archive", 5),
        pytest.param("archive", 9, marks=SLOW),
        pytest.param("compact", 6, marks=SLOW),
        pytest.param("clean", 6, marks=SLOW),
    ],
)
def test_a_kill_during_a_service_changes_no_row(hoodlet, table, killer, service, version):
    make_history(hoodlet, table, version)
    commits = hoodlet.commits(table)
    for _ in kill_at_each_step(hoodlet, table, killer, service, table):
        assert hoodlet.read(table) == rows("a/2/x b/2/x")
        assert_next_write_mends_everything(hoodlet, table, commits)


@SLOW
@pytest.mark.parametrize("version", [5, 6, 8, 9])
def test_a_kill_among_the_services_of_a_write_changes_no_row(hoodlet, table, killer, version):
    make_history(hoodlet, table, version)
    commits = hoodlet.commits(table)
    command = ("write", table, "-", "--services=true")
    for _ in kill_at_each_step(hoodlet, table, killer, *command, stdin=to_jsonl(rows("a/3/x"))):
        assert hoodlet.read(table) in (rows("a/2/x b/2/x"), rows("a/3/x b/2/x"))
        assert_next_write_mends_everything(hoodlet, table, commits)


@SLOW
@pytest.mark.parametrize("version", [6, 9])
def test_an_interrupted_restore_is_finished_by_the_next_write(hoodlet, table, killer, version):
    make_history(hoodlet, table, version)
    target = hoodlet.commits(table)[1]
    for _ in kill_at_each_step(hoodlet, table, killer, "restore", table, target):
        has_begun = any(table.rglob("*.restore.requested"))
        wanted = rows("a/2/x b/1/x" if has_begun else "a/2/x b/2/x")
        assert hoodlet.read(table) == wanted
        hoodlet.write(table, rows("c/1/x"))
        assert hoodlet.read(table) == wanted + rows("c/1/x")
        timeline = hoodlet.timeline(table)
        assert {entry["state"] for entry in timeline} == {"completed"}
        assert all(any(entry["instant"] in path for entry in timeline) for path in data_files(table))
