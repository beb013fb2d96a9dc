"""Clustering, by hand and by itself, and sorted bulk inserts."""

import itertools
import random
import shutil
from collections import Counter
from functools import partial
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from harness.clustering import FLAGS, in_order, leave_pending, pending, row, scatter
from harness.rows import to_jsonl
from harness.steps import fail_at_each_step
from harness.streaming import numbered

STRATEGY = "hoodie.clustering.plan.strategy."


def groups_by_partition(hoodlet, table):
    return Counter(group["partition"] for group in hoodlet.jsonl("files", table))


def clusterings(hoodlet, table):
    return [entry for entry in hoodlet.timeline(table, "--all") if entry["operation"] == "CLUSTER"]


def stored_values(hoodlet, table, *columns):
    """For each live base file, its values in stored order, read without Hoodlet; the files in the order of those."""
    paths = [table / group["partition"] / group["base_file"] for group in hoodlet.jsonl("files", table)]
    files = [[tuple(each.values()) for each in pq.read_table(path, columns=[*columns]).to_pylist()] for path in paths]
    return sorted(files)


def every_file(table):
    return {
        path: path.read_bytes()
        for path in table.rglob("*")
        if path.is_file() and path.suffix not in (".lock", ".topics")
    }


@pytest.mark.parametrize(("version", "table_type"), [(5, "mor"), (6, "cow"), (8, "cow"), (9, "mor")])
def test_clustering_leaves_one_file_group_and_changes_no_row(hoodlet, table, version, table_type):
    rows = scatter(hoodlet, table, "--table-version", version, "--type", table_type)
    first, *_, last = hoodlet.commits(table)
    columns = ("--columns", "id,_hoodie_commit_time,_hoodie_commit_seqno")
    stamps, past, changes = (hoodlet.read(table, *flags) for flags in (columns, ("--as-of", first), ("--begin", first)))

    summary = hoodlet.run("cluster", table).stdout

    assert summary.startswith("clustered 6 file groups: ")
    assert " into 2 files " in summary
    assert groups_by_partition(hoodlet, table) == {"north": 1, "new town": 1}
    assert hoodlet.read(table, "--read-optimized") == in_order(rows)
    assert hoodlet.read(table, *columns) == stamps
    assert hoodlet.read(table, "--as-of", first) == past
    assert hoodlet.read(table, "--begin", first) == changes
    assert hoodlet.read(table, "--begin", last) == []
    assert hoodlet.run("cluster", table).stdout == "there is nothing to cluster\n"
    assert hoodlet.jsonl("verify", table) == []


def test_a_dry_run_lists_the_files_and_changes_nothing(hoodlet, table):
    scatter(hoodlet, table)
    before = every_file(table)
    *paths, summary = hoodlet.run("cluster", table, "--dry-run", "--cluster-partitions", "north").stdout.splitlines()
    groups = hoodlet.jsonl("files", table)
    assert sorted(paths) == sorted(f"north/{group['base_file']}" for group in groups if group["partition"] == "north")
    assert summary.startswith("would cluster 3 file groups: 3 files")
    assert every_file(table) == before


def shuffled_rows(count):
    chance = random.Random(7)
    return [row(f"{chance.getrandbits(64):x}", chance.randrange(-50, 50), f"{chance.random()}") for _ in range(count)]


def test_sorting_by_hand_makes_files_whose_ranges_do_not_overlap(hoodlet, table):
    rows = shuffled_rows(3000)
    hoodlet.write(table, rows, *FLAGS)
    hoodlet.run("cluster", table, "--sort-by", "ts,v", "--cluster-file-size", "40KiB")
    files = stored_values(hoodlet, table, "ts", "v")
    assert len(files) > 2
    assert list(itertools.chain(*files)) == sorted((each["ts"], each["v"]) for each in rows)
    assert "nothing to cluster" in hoodlet.run("cluster", table, "--sort-by", "ts,v").stdout


@pytest.mark.parametrize(
    ("flags", "columns"),
    [
        (("--sort-by", "ts,v"), ("ts", "v")),
        (("--sort-by", "v", "--drop-duplicates"), ("v",)),
        (("-o", "hoodie.bulkinsert.sort.mode=GLOBAL_SORT"), ("id",)),
        (("-o", "hoodie.bulkinsert.user.defined.partitioner.sort.columns=ts"), ("ts",)),
    ],
)
def test_a_bulk_insert_sorts_across_its_files(hoodlet, table, flags, columns):
    rows = shuffled_rows(3000)
    hoodlet.write(table, rows, *FLAGS, "--op", "bulk_insert", "--max-file-size", "40KiB", *flags)
    files = stored_values(hoodlet, table, *columns)
    assert len(files) > 2
    assert list(itertools.chain(*files)) == sorted(tuple(each[name] for name in columns) for each in rows)
    assert hoodlet.read(table) == in_order({each["id"]: each for each in rows})


def test_settings_that_cannot_work_are_refused_before_any_write(hoodlet, table):
    unknown = hoodlet.run("write", table, "-", *FLAGS, "--sort-by", "fare", stdin=to_jsonl([row(1)]), status=2)
    assert "the sort field fare is not in the schema" in unknown.stderr
    assert not table.exists()
    pattern = ("-o", f"{STRATEGY}partition.regex.pattern=(")
    assert (
        "regex.pattern" in hoodlet.run("write", table, "-", *FLAGS, *pattern, stdin=to_jsonl([row(1)]), status=2).stderr
    )
    assert not table.exists()

    scatter(hoodlet, table, "--index", "bucket", "--buckets", 4, "--cluster-every", 1)
    assert "bucket index" in hoodlet.run("cluster", table, status=2).stderr
    assert clusterings(hoodlet, table) == []


@pytest.mark.parametrize(
    ("settings", "north", "new_town"),
    [
        ([f"{STRATEGY}partition.regex.pattern=new.t[\\da-z]+"], 3, 1),
        (
            ["hoodie.clustering.plan.partition.filter.mode=RECENT_DAYS", f"{STRATEGY}daybased.lookback.partitions=1"],
            1,
            3,
        ),
        (
            ["hoodie.clustering.plan.partition.filter.mode=SELECTED_PARTITIONS", f"{STRATEGY}cluster.end.partition=nf"],
            3,
            1,
        ),
        ([f"{STRATEGY}max.num.groups=1"], 3, 1),
        ([f"{STRATEGY}small.file.limit=100"], 3, 3),
    ],
)
def test_a_jobs_settings_choose_what_is_clustered(hoodlet, table, settings, north, new_town):
    scatter(hoodlet, table)
    hoodlet.run("cluster", table, *(part for setting in settings for part in ("-o", setting)))
    assert groups_by_partition(hoodlet, table) == {"north": north, "new town": new_town}


def test_inline_clustering_counts_commits_across_runs_unless_it_is_off(hoodlet, table, tmp_path):
    scatter(hoodlet, table, "-o", "hoodie.clustering.inline=true", "-o", "hoodie.clustering.async.enabled=false")
    assert [entry["instant"] for entry in clusterings(hoodlet, table)] == hoodlet.commits(table)[4:]
    assert groups_by_partition(hoodlet, table) == {"north": 1, "new town": 1}
    scatter(hoodlet, tmp_path / "off", "-o", "hoodie.clustering.inline=false", "--cluster-every", 1)
    assert clusterings(hoodlet, tmp_path / "off") == []


def test_a_stream_has_its_small_files_merged_and_each_row_rewritten_once(hoodlet, table, kafka, topic, stream):
    messages = [{"id": each["id"], "ts": 1, "v": each["v"]} for each in shuffled_rows(6000)]
    kafka.produce(topic, messages)
    stream.catch_up("--max-offsets-per-trigger", 200, "--small-file-limit", 0, "--max-file-size", "100KiB")
    rewritten = sum(entry["rows"] for entry in clusterings(hoodlet, table))
    assert 4000 <= rewritten <= 6000
    assert len(hoodlet.jsonl("files", table)) < 15
    assert stream.rows() == sorted(messages, key=lambda each: each["id"])


@pytest.mark.parametrize("table_type", ["cow", "mor"])
def test_updates_beside_clustering_are_neither_lost_nor_duplicated(hoodlet, table, kafka, topic, stream, table_type):
    chance, latest, messages = random.Random(3), {}, []
    for commit in range(40):
        batch = numbered("k", 10, start=commit * 10)
        if commit % 3 == 2:
            batch[:2] = [latest[key] | {"ts": commit, "v": "new"} for key in chance.sample(sorted(latest), 2)]
        latest |= {each["id"]: each for each in batch}
        messages += batch
    kafka.produce(topic, messages)
    stream.catch_up(
        "--type", table_type, "--max-offsets-per-trigger", 10, "--small-file-limit", 0, "--cluster-every", 2
    )
    assert stream.rows() == in_order(latest)
    assert clusterings(hoodlet, table)
    hoodlet.run("verify", table)


@pytest.mark.parametrize("version", [6, 9])
def test_a_pending_clustering_gives_way_to_a_change_and_to_nothing_else(hoodlet, table, tmp_path, version):
    rows = scatter(hoodlet, table, "--type", "mor", "--table-version", version, "-o", "hoodie.clustering.inline=false")
    instant = leave_pending(hoodlet, table, "inflight")
    rows["new"] = row("new")
    hoodlet.write(table, [rows["new"]])
    assert [entry["instant"] for entry in pending(hoodlet, table)] == [instant]

    overwritten, finished = (shutil.copytree(table, tmp_path / name) for name in ("overwritten", "finished"))
    hoodlet.run("cluster", finished)
    assert instant in hoodlet.commits(finished)
    assert hoodlet.read(finished) == in_order(rows)

    hoodlet.write(overwritten, [row("only")], "--op", "insert_overwrite_table")
    assert list(overwritten.rglob(f"*{instant}*")) == []
    assert hoodlet.read(overwritten) == [row("only")]

    rows["a01"] = row("a01", 5, "changed")
    assert f"clustering {instant} gives way" in hoodlet.write(table, [rows["a01"]]).stderr
    assert list(table.rglob(f"*{instant}*")) == []
    assert hoodlet.read(table) == in_order(rows)


def kill_at_each_step(hoodlet, table, killer, *command, stdin=""):
    """Yields after each killed run, which starts from the table as it was at first."""
    run = SimpleNamespace(catch_up=partial(hoodlet.run, *command, stdin=stdin))
    kills = 0
    for _ in fail_at_each_step(run, killer, table, shutil.copytree(table, table.with_name("before"))):
        kills += 1
        yield
    assert kills > 15


@pytest.mark.soak
@pytest.mark.parametrize("version", [6, 9])
def test_a_kill_at_any_step_of_clustering_is_made_good_by_the_next(hoodlet, table, killer, version):
    rows = in_order(scatter(hoodlet, table, "--type", "mor", "--table-version", version))
    for _ in kill_at_each_step(hoodlet, table, killer, "cluster", table):
        assert hoodlet.read(table) == rows
        hoodlet.run("cluster", table)
        assert hoodlet.read(table, "--read-optimized") == rows
        assert hoodlet.jsonl("verify", table) == []


@pytest.mark.soak
@pytest.mark.parametrize("version", [6, 9])
def test_a_kill_while_clustering_gives_way_never_lets_it_undo_the_update(hoodlet, table, killer, version):
    rows = scatter(hoodlet, table, "--table-version", version)
    leave_pending(hoodlet, table, "inflight")
    update = row("a01", 5, "changed")
    for _ in kill_at_each_step(hoodlet, table, killer, "write", table, "-", stdin=to_jsonl([update])):
        seen = hoodlet.read(table)
        assert seen == in_order(rows) or (seen == in_order(rows | {"a01": update}) and not pending(hoodlet, table))
        hoodlet.run("cluster", table)
        assert hoodlet.read(table) == seen
        assert hoodlet.jsonl("verify", table) == []
