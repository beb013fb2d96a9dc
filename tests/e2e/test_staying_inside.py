"""A table's own metadata never leads a change outside it, and its files are as private as the user wants."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from harness.rows import to_jsonl
from harness.steps import freeze_at, thaw
from harness.streaming import TABLE_FLAGS, numbered, rows

# Of one length, so that either can take the other's place in Avro as in JSON.
INSIDE, OUTSIDE = "partition1", "../outside"
KEEP_LITTLE = ("-ohoodie.clean.commits.retained=1", "-ohoodie.keep.min.commits=2", "-ohoodie.keep.max.commits=3")


def contents(folder, table):
    files = (path for path in folder.rglob("*") if not path.is_relative_to(table))
    return {path: path.is_file() and path.read_bytes() for path in files}


def run_every_change(hoodlet, table):
    """Each starts from the same table, and may fail; none may crash."""
    before = contents(hoodlet.folder, table)
    first_commit = min(path.name[:17] for path in table.glob(".hoodie/**/2*commit"))
    saved = shutil.copytree(table, hoodlet.folder.with_name(hoodlet.folder.name + "-saved"), symlinks=True)
    commands = [
        ("write", table, "-", "--services=true", *KEEP_LITTLE),
        ("write", table, "-", "--op", "insert_overwrite_table"),
        ("write", table, "-", "--mode", "overwrite"),
        *((service, table, *KEEP_LITTLE) for service in ("compact", "cluster", "clean", "archive")),
        ("restore", table, first_commit),
    ]
    for command in commands:
        result = hoodlet.run(*command, stdin=to_jsonl(rows(f"a/9/{INSIDE}")), status=None)
        assert result.returncode in (0, 1), result.stderr
        assert contents(hoodlet.folder, table) == before, command
        shutil.rmtree(table)
        shutil.copytree(saved, table, symlinks=True)


@pytest.fixture(params=[6, 9])
def lived_in(request, hoodlet, table):
    """Two file groups, one with an older slice and a log; and beside the table a copy of them."""
    flags = ("--type", "mor", "--partition-by", "v", "--table-version", request.param, "--services=false")
    hoodlet.write(table, rows(f"a/1/{INSIDE}"), *TABLE_FLAGS, *flags, "--small-file-limit", 0)
    hoodlet.write(table, rows(f"a/2/{INSIDE} b/1/{INSIDE}"))
    hoodlet.run("compact", table)
    hoodlet.write(table, rows(f"a/3/{INSIDE}"))
    shutil.copytree(table / INSIDE, table / OUTSIDE)
    return table


@pytest.mark.parametrize("last", ["write", "clean", pytest.param("compact", marks=pytest.mark.soak), "cluster"])
def test_no_commit_plan_or_marker_leads_outside(hoodlet, lived_in, last):
    table = lived_in
    if last != "write":
        hoodlet.run(last, table, *KEEP_LITTLE)
    completed = [path for path in table.glob(".hoodie/**/2*") if path.suffix not in (".requested", ".inflight")]
    newest = max(completed, key=lambda path: path.name)
    newest.unlink()
    markers = table / ".hoodie/.temp" / newest.name[:17]
    markers.mkdir(parents=True)
    victims = [f"{folder}/{path.name}" for path in (table / INSIDE).iterdir() for folder in (OUTSIDE, table / OUTSIDE)]
    (markers / "MARKERS0").write_text("".join(f"{victim}.marker.CREATE\n" for victim in victims))
    for path in table.glob(".hoodie/**/2*.*"):
        path.write_bytes(path.read_bytes().replace(INSIDE.encode(), OUTSIDE.encode()))
    run_every_change(hoodlet, table)


@pytest.mark.parametrize("lived_in", [9], indirect=True)
@pytest.mark.parametrize("key", ["hoodie.timeline.path", "hoodie.timeline.history.path"])
def test_no_property_leads_outside(hoodlet, lived_in, key):
    shutil.copytree(lived_in / ".hoodie/timeline", lived_in.with_name("timeline"))
    with (lived_in / ".hoodie/hoodie.properties").open("a") as properties:
        properties.write(f"{key}={'../../timeline' if 'history' not in key else '../../../timeline'}\n")
    run_every_change(hoodlet, lived_in)


@pytest.mark.parametrize(("umask", "file_mode", "folder_mode"), [(0o077, 0o600, 0o700), (0o002, 0o664, 0o775)])
def test_files_obey_the_umask(hoodlet, tmp_path, umask, file_mode, folder_mode):
    made = tmp_path / "made"
    flags = (*TABLE_FLAGS, "--type", "mor", "--partition-by", "v", "--index", "record", "--dead-letters", made / "dead")
    before = os.umask(umask)
    try:
        for batch in ("a/1/x", "a/2/x b/1/.."):
            hoodlet.write(made / "table", rows(batch), *flags)
        hoodlet.run("compact", made / "table")
    finally:
        os.umask(before)
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in made.rglob("*")}
    assert modes == {(False, file_mode), (True, folder_mode)}


def test_spill_files_are_private_and_have_no_name(hoodlet, table, killer, tmp_path):
    (spills := tmp_path / "spills").mkdir()
    (source := tmp_path / "rows.jsonl").write_text(to_jsonl(row | {"v": "x" * 4000} for row in numbered("k", 9000)))
    hoodlet.env["TMPDIR"] = str(spills)
    running = freeze_at(hoodlet, killer, ".parquet", 1, "write", table, source, *TABLE_FLAGS, "--memory", "128MiB")
    held = [fd for fd in Path(f"/proc/{running.process.pid}/fd").iterdir() if fd.readlink().parent == spills]
    assert {stat.S_IMODE(fd.stat().st_mode) for fd in held} == {0o600}
    assert list(spills.iterdir()) == []
    assert thaw(running) == 0
