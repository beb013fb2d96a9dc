"""Compaction, cleaning and archiving: beside a writer, and by hand."""

import json
import re
import time

import pyarrow.parquet
import pytest
from confluent_kafka import ConsumerGroupTopicPartitions

from harness.streaming import TABLE_FLAGS, numbered, rows
from harness.table_files import data_files, fingerprint

TIGHT = ("--retain-commits", 1, "--keep-min-commits", 2, "--keep-max-commits", 3)


def update(hoodlet, table, versions, *flags):
    """One commit for each version of the key a."""
    for version in versions:
        hoodlet.write(table, rows(f"a/{version}/x"), *TABLE_FLAGS, *flags)


def instants_of(paths):
    return {re.search(r"_(\d{17})", path)[1] for path in paths}


def test_a_trickle_fills_one_file_group_and_idleness_adds_nothing(hoodlet, table, kafka, topic, stream):
    kafka.produce(topic, numbered("k", 1000))
    stream.catch_up("--max-offsets-per-trigger", 5)
    assert stream.rows() == numbered("k", 1000)
    assert len(hoodlet.jsonl("files", table)) == 1
    assert [entry["action"] for entry in hoodlet.timeline(table, "--all")] == ["commit"] * 200
    assert len(hoodlet.commits(table)) <= 30

    before = fingerprint(table)
    running = stream.start("--trigger", "10ms")
    time.sleep(50 * 0.01)
    running.terminate()
    assert fingerprint(table) == before


@pytest.mark.parametrize(("version", "restart_every"), [(6, 25), (9, 3)])
def test_housekeeping_happens_unasked(hoodlet, table, kafka, topic, stream, version, restart_every):
    settings = {
        "hoodie.compact.inline.max.delta.commits": 5,
        "hoodie.cleaner.commits.retained": 10,
        "hoodie.keep.min.commits": 20,
        "hoodie.keep.max.commits": 30,
    }
    flags = ["--type", "mor", "--table-version", version, "--max-offsets-per-trigger", 1, "--group", ""]
    flags += [part for key, value in settings.items() for part in ("-o", f"{key}={value}")]
    kafka.produce(topic, [row for ts in range(1, 101) for row in rows(f"a/{ts}/x")])
    for end in [*range(restart_every, 100, restart_every), 100]:
        assert "ignored" not in stream.catch_up(*flags, "--ending-offsets", json.dumps({topic: {"0": end}})).stderr

    assert stream.rows() == rows("a/100/x")
    assert hoodlet.read(table, "--read-optimized")[0]["ts"] >= 96
    commits = hoodlet.commits(table)
    assert len(commits) <= 30
    everything = hoodlet.timeline(table, "--all")
    assert [entry["action"] for entry in everything].count("deltacommit") == 100
    for instant in commits[-10:]:
        assert len(hoodlet.read(table, "--as-of", instant)) == 1
    # Like Java, cleaning keeps the last slice that began before the oldest retained commit.
    bases = sorted(instants_of(path for path in data_files(table) if path.endswith(".parquet")))
    assert bases[0] < commits[-10] <= bases[1]
    assert min(instants_of(data_files(table))) == bases[0]


@pytest.mark.parametrize(
    "settings",
    [
        {"hoodie.cleaner.commits.retained": 25, "hoodie.keep.min.commits": 20},
        {"hoodie.clean.commits.retained": 40, "hoodie.keep.max.commits": 30},
        {"hoodie.keep.min.commits": 30, "hoodie.keep.max.commits": 30},
    ],
)
def test_settings_that_contradict_each_other_stop_the_run(hoodlet, table, settings):
    flags = [part for key, value in settings.items() for part in ("-o", f"{key}={value}")]
    error = hoodlet.run("write", table, "-", *TABLE_FLAGS, *flags, stdin='{"id":"a","ts":1}', status=2).stderr
    assert all(key in error for key in settings)
    assert not table.exists()


def test_a_setting_that_contradicts_a_remembered_one_is_not_remembered(hoodlet, table):
    update(hoodlet, table, [1], "--retain-commits", 15)
    before = fingerprint(table)
    error = hoodlet.run("write", table, "-", "--keep-min-commits", 5, stdin='{"id":"a","ts":2}', status=2).stderr
    assert "hoodie.cleaner.commits.retained (--retain-commits) is 15" in error
    assert fingerprint(table) == before


@pytest.mark.parametrize(
    ("flags", "versions_left"),
    [
        ((), 6),
        (("--retain-commits", 2), 3),
        (("--retain-commits", 2, "-o", "hoodie.clean.automatic=false"), 6),
        (("--retain-commits", 2, "-o", "hoodie.table.services.enabled=false"), 6),
        (("--retain-commits", 1, "--clean-every", 4), 4),
        (("-o", "hoodie.cleaner.fileversions.retained=1"), 1),
        (("-o", "hoodie.cleaner.policy=KEEP_LATEST_FILE_VERSIONS", "--retain-commits", 1), 3),
        (("-o", "hoodie.clean.policy=KEEP_LATEST_BY_HOURS"), 6),
        (("--retain-hours", 0), 2),
    ],
)
def test_each_policy_keeps_what_it_promises(hoodlet, table, flags, versions_left):
    update(hoodlet, table, range(6), *flags)
    assert sorted(instants_of(data_files(table))) == hoodlet.commits(table)[-versions_left:]
    assert hoodlet.read(table) == rows("a/5/x")


def test_by_default_the_files_of_the_last_minutes_stay(hoodlet, table):
    update(hoodlet, table, range(13))
    assert hoodlet.run("clean", table).stdout == "there are no files to clean\n"
    assert hoodlet.run("clean", table, "--retain-commits", 10).stdout.startswith("cleaned 1 file group: 2 files (")


def test_sql_changes_look_after_the_table_too(hoodlet, table):
    update(hoodlet, table, [1], *TIGHT)
    for _ in range(3):
        hoodlet.run("sql", "-t", f"t={table}", "update t set ts = ts + 1")
    assert (len(data_files(table)), len(hoodlet.commits(table))) == (2, 2)
    assert hoodlet.read(table) == rows("a/4/x")


@pytest.mark.parametrize("version", [5, 9])
def test_a_dry_run_lists_what_the_real_one_then_does(hoodlet, table, version):
    update(hoodlet, table, range(3), "--type", "mor", "--table-version", version, "--partition-by", "v")
    for command, flags, summary in [
        ("compact", (), "1 file group: 3 files"),
        (None, (), ""),
        ("clean", TIGHT[:2], "1 file group: 3 files"),
        ("archive", TIGHT, "3 instants: 9 files"),
    ]:
        if not command:
            update(hoodlet, table, [3])
            continue
        before = fingerprint(table)
        *listed, planned = hoodlet.run(command, table, *flags, "--dry-run").stdout.splitlines()
        assert fingerprint(table) == before
        assert planned.startswith(f"would {command} {summary} (")
        assert planned.split(": ")[1] in hoodlet.run(command, table, *flags).stdout
        if command != "compact":
            assert {table / path for path in listed} == before.keys() - fingerprint(table).keys()
        assert hoodlet.run(command, table, *flags).stdout.startswith("there are no ")
    assert hoodlet.read(table) == rows("a/3/x")


@pytest.mark.parametrize("version", [6, 8])
def test_a_replace_commit_stays_active_until_its_files_are_cleaned(hoodlet, table, version):
    hoodlet.write(table, rows("b/1/old"), *TABLE_FLAGS, "--table-version", version, *TIGHT, "--auto-clean=false")
    update(hoodlet, table, [1], "--op", "insert_overwrite_table")
    overwrite = hoodlet.commits(table)[-1]
    update(hoodlet, table, range(2, 6))
    assert hoodlet.commits(table)[0] == overwrite
    assert hoodlet.read(table) == rows("a/5/x")

    update(hoodlet, table, [6], "--auto-clean=true")
    assert (len(data_files(table)), len(hoodlet.commits(table))) == (2, 2)
    assert hoodlet.read(table) == rows("a/6/x")


@pytest.mark.parametrize("loses_note", [False, True])
def test_files_that_archived_commits_superseded_are_still_cleaned(hoodlet, table, loses_note):
    update(hoodlet, table, range(3), "--partition-by", "v", *TIGHT, "--auto-clean=false")
    for number in range(5):
        hoodlet.write(table, rows(f"b/1/other{number}"))
    if loses_note:
        (table / ".hoodie/.hoodlet/to_clean.json").unlink()
    hoodlet.write(table, rows("b/1/last"), "--auto-clean=true")
    assert len([path for path in data_files(table) if path.startswith("x/")]) == 1


def test_a_failing_clean_is_reported_and_finished_later(hoodlet, table):
    update(hoodlet, table, range(3))
    oldest = table / min(data_files(table), key=lambda path: instants_of([path]).pop())
    plan = hoodlet.run("clean", table, "--retain-commits", 1, "--dry-run").stdout
    assert plan.splitlines()[:-1] == [oldest.name]
    hoodlet.run("clean", table, "--retain-commits", 1)
    [completed] = table.glob(".hoodie/timeline/*.clean")
    completed.unlink()
    oldest.mkdir()

    assert oldest.name in hoodlet.run("clean", table, status=1).stderr
    oldest.rmdir()
    update(hoodlet, table, [3])
    assert {entry["state"] for entry in hoodlet.timeline(table)} == {"completed"}


@pytest.mark.parametrize("version", [6, 9])
def test_the_archive_merges_its_files_and_keeps_each_instant_once(hoodlet, table, version):
    flags = ("--table-version", version, "--retain-versions", 1, "--keep-min-commits", 2, "--keep-max-commits", 3)
    made = []
    for ts in range(28):
        made += re.findall(r" as (\d{17})", hoodlet.write(table, rows(f"a/{ts}/x"), *TABLE_FLAGS, *flags).stderr)
    assert [entry["instant"] for entry in hoodlet.timeline(table, "--all") if entry["action"] == "commit"] == made
    if version == 6:
        assert len(list(table.glob(".hoodie/archived/.commits_*"))) == 3
        return
    history = table / ".hoodie/timeline/history"
    manifest = json.loads((history / f"manifest_{(history / '_version_').read_text()}").read_text())
    sizes = {file["fileName"]: file["fileLen"] for file in manifest["files"]}
    assert sizes == {path.name: path.stat().st_size for path in history.glob("*.parquet")}
    assert [name[-9] for name in sorted(sizes)] == ["1", "0", "0", "0"]
    archived = [row for name in sorted(sizes) for row in pyarrow.parquet.read_table(history / name).to_pylist()]
    assert [row["instantTime"] for row in archived if row["action"] == "commit"] == made[:-2]
    assert all(bool(row["plan"]) == (row["action"] == "clean") for row in archived)


@pytest.mark.parametrize("start", ["earliest", "latest"])
def test_offsets_outlive_the_commits_that_made_them(hoodlet, table, kafka, topic, stream_of, start):
    stream = stream_of("--topic", topic, "--op", "insert")
    kafka.produce(topic, numbered("k", 6))
    stream.catch_up("--max-offsets-per-trigger", 2, "--group", "")
    streamed = hoodlet.commits(table)
    for ts in range(3):
        hoodlet.write(table, rows(f"z/{ts}/x"), *TIGHT)
    hoodlet.run("archive", table)
    assert not set(streamed) & set(hoodlet.commits(table))

    kafka.produce(topic, numbered("k", 2, start=6))
    stream.catch_up("--starting-offsets", start, "--group", topic)
    assert stream.rows() == numbered("k", 8) + rows("z/2/x")
    group = kafka.admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(topic)])[topic].result()
    assert [each.offset for each in group.topic_partitions] == [8]


def test_remembered_deletes_outlive_their_commits(hoodlet, table):
    flags = (*TABLE_FLAGS, "--schema", "id string, ts long, v string, _hoodie_is_deleted boolean")
    hoodlet.write(table, rows("b/1/x"), *flags, "--remember-deletes", "7d", *TIGHT)
    hoodlet.write(table, [{"id": "b", "ts": 5, "_hoodie_is_deleted": True}])
    deletion = hoodlet.commits(table)[-1]
    for ts in range(4):
        hoodlet.write(table, rows(f"a/{ts}/x"))
    assert deletion not in hoodlet.commits(table)
    hoodlet.write(table, rows("b/3/late"))
    assert [row["id"] for row in hoodlet.read(table)] == ["a"]


def test_queries_see_every_row_while_commits_are_archived(hoodlet, table, kafka, topic, stream):
    kafka.produce(topic, numbered("k", 1))
    stream.catch_up("--type", "mor", "--index", "bucket", "--buckets", 1, "--keep-max-commits", 12)
    kafka.produce(topic, numbered("k", 99, start=1))
    running = stream.start("--max-offsets-per-trigger", 1, "--trigger", "1ms")

    def has_all():
        seen = stream.rows()
        assert seen == numbered("k", len(seen))
        return len(seen) == 100

    running.wait_until(has_all, "all rows")
