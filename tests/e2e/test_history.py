"""Time travel, incremental reads and --follow, on tables that Java Hudi wrote."""

import pytest

from harness.java_tables import unzip
from harness.rows import parse_jsonl, sorted_rows

pytestmark = pytest.mark.usefixtures("shared")

HISTORIES = [
    "v5_mor_delete_rollback",
    "v6_cow_trips",
    "v6_mor_pending_compaction",
    "v8_mor_trips_8i3u1d",
    "v9_cow_txns_simple_nometa",
    "v9_mor_txns_simple_nometa",
    "v9_mor_log_compaction",
]


def completed_file(table, instant):
    (file,) = [*table.glob(f".hoodie/{instant}.*commit"), *table.glob(f".hoodie/timeline/{instant}_*commit")]
    return file


def undo(table, instant):
    """Leaves the commit in flight, and returns a function that completes it again."""
    file = completed_file(table, instant)
    aside = file.rename(table.parent / file.name)
    return lambda name=file.name: aside.rename(file.with_name(name))


def written_after(rows, begin):
    return [row for row in rows if row["_hoodie_commit_time"] > begin]


@pytest.mark.parametrize("name", HISTORIES)
def test_the_past_is_the_table_before_later_commits_completed(hoodlet, table, tmp_path, name):
    past = unzip(name, tmp_path / "past")
    commits = hoodlet.commits(unzip(name, table))
    for end in reversed(commits):
        then = hoodlet.read(past, "--meta")
        assert hoodlet.read(table, "--meta", "--as-of", end) == then
        for begin in [commit for commit in commits if commit <= end][-3:]:
            assert hoodlet.read(table, "--meta", "--begin", begin, "--end", end) == written_after(then, begin)
        undo(past, end)
    assert hoodlet.read(table, "--as-of", "2001-01-01") == []


@pytest.mark.parametrize("name", ["v6_cow_archived_cleaned", "v9_mor_archived_cleaned"])
def test_changes_since_an_archived_commit_are_whole(hoodlet, table, name):
    now = hoodlet.read(unzip(name, table), "--meta")
    for entry in hoodlet.timeline(table, "--all"):
        assert hoodlet.read(table, "--meta", "--begin", entry["instant"]) == written_after(now, entry["instant"])


def test_a_time_may_be_spelt_as_a_date(hoodlet, table):
    unzip("v8_mor_boundary_windows", table)
    second = hoodlet.read(table, "--as-of", "20260808010720902")
    assert second != hoodlet.read(table)
    assert second != hoodlet.read(table, "--as-of", "20260808010720")
    assert hoodlet.read(table, "--as-of", "2026-08-08 01:07:20.902") == second
    assert hoodlet.read(table, "-o", "as.of.instant=2026-08-08 01:07:20") == second
    assert hoodlet.read(table, "--as-of", "2026-08-08") == []
    assert hoodlet.read(table, "--as-of", "2026-08-09") == hoodlet.read(table)


def test_an_incremental_read_opens_only_the_file_groups_that_changed(hoodlet, table):
    first, last = hoodlet.commits(unzip("v6_cow_trips", table))[-2:]
    changes = hoodlet.read(table, "--begin", first)
    for group in hoodlet.jsonl("files", table):
        file = table / group["partition"] / group["base_file"]
        if group["base_instant"] != last:
            file.write_bytes(bytes(group["base_bytes"]))
    assert changes
    assert hoodlet.read(table, "--begin", first) == changes
    hoodlet.run("read", table, status=1)


def test_sparks_bounds_are_completion_times_and_ours_are_not(hoodlet, table):
    _, second, third, fourth = hoodlet.timeline(unzip("v8_mor_boundary_windows", table))

    def commit_times(*flags):
        return sorted(row["_hoodie_commit_time"] for row in hoodlet.read(table, "--meta", *flags))

    def spark(begin, end):
        prefix = "hoodie.datasource."
        keys = {"query.type": "incremental", "read.begin.instanttime": begin, "read.end.instanttime": end}
        return [part for key, value in keys.items() for part in ("-o", f"{prefix}{key}={value}")]

    assert commit_times("--begin", second["instant"], "--end", fourth["instant"]) == [
        third["instant"],
        fourth["instant"],
    ]
    assert commit_times(*spark(second["instant"], fourth["instant"])) == [second["instant"], third["instant"]]


def start_following(hoodlet, table, *flags):
    follower = hoodlet.spawn("read", table, "--follow", "--meta", *flags)
    follower.wait_for_log("following")
    return follower


def printed(follower):
    whole_lines = follower.log.split("\n")[:-1]
    return parse_jsonl("\n".join(line for line in whole_lines if line.startswith("{")))


@pytest.mark.parametrize("name", ["v6_mor_pending_compaction", "v9_mor_txns_simple_nometa"])
def test_follow_prints_each_commits_own_rows_even_if_later_ones_change_them(hoodlet, table, name):
    first, *later = hoodlet.commits(unzip(name, table))
    expected = []
    for begin, end in zip([first, *later], later, strict=False):
        expected += hoodlet.read(table, "--meta", "--begin", begin, "--end", end)
    completions = [undo(table, commit) for commit in later]

    follower = start_following(hoodlet, table)
    for complete in completions:
        complete()
    follower.wait_until(lambda: len(printed(follower)) >= len(expected), "the changes")

    assert follower.terminate() == 0
    assert sorted_rows(printed(follower)) == sorted_rows(expected)
    assert len(expected) > len(hoodlet.read(table, "--begin", first))


def test_follow_does_not_miss_a_commit_that_began_early_and_completed_late(hoodlet, table):
    first, slow, third, fourth = hoodlet.commits(unzip("v8_mor_boundary_windows", table))
    complete_slow, complete_fourth = undo(table, slow), undo(table, fourth)

    follower = start_following(hoodlet, table, "--begin", first, "--limit", 3)
    complete_fourth()
    complete_slow(f"{slow}_20260808020000000.deltacommit")

    assert follower.wait() == 0
    assert [row["_hoodie_commit_time"] for row in printed(follower)] == [third, fourth, slow]
