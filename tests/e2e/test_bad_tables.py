"""What cannot be read rightly is refused by name, and never answered in part."""

import shutil

import pytest

from harness.java_tables import unzip

pytestmark = pytest.mark.usefixtures("shared")


def refusal(hoodlet, *arguments, status=1):
    result = hoodlet.run(*arguments, status=status)
    assert result.stdout == ""
    return result.stderr


def add_property(table, line):
    with (table / ".hoodie/hoodie.properties").open("a") as file:
        print(line, file=file)


def live_base_file(hoodlet, table):
    group = hoodlet.jsonl("files", table)[-1]
    return table / group["partition"] / group["base_file"]


def test_lance_files_are_refused(hoodlet, table):
    unzip("v9_cow_lance_nonpartitioned", table)
    assert "hoodie.table.base.file.format=LANCE" in refusal(hoodlet, "read", table)


@pytest.mark.parametrize(
    "line",
    [
        "hoodie.table.base.file.format=ORC",
        "hoodie.bootstrap.base.path=/data/old",
        "hoodie.table.version=10",
        "hoodie.table.format=ICEBERG",
        "hoodie.compaction.payload.class=com.example.SumPayload",
        "hoodie.record.merge.strategy.id=3f2a9c1e-0000-0000-0000-000000000001",
    ],
)
def test_an_unsupported_feature_is_named(hoodlet, table, line):
    add_property(unzip("v8_mor_trips_8i1u", table), line)
    assert line in hoodlet.run("read", table, status=1).stderr


def test_a_custom_merger_does_not_matter_to_base_files(hoodlet, table):
    before = hoodlet.read(unzip("v8_mor_trips_8i1u", table), "--read-optimized")
    add_property(table, "hoodie.compaction.payload.class=com.example.SumPayload")
    assert len(before) == 8
    assert hoodlet.read(table, "--read-optimized") == before


def test_a_folder_that_is_no_table_names_one_nearby(hoodlet, tmp_path):
    table = unzip("v0_cow_impala_trips", tmp_path / "lake/trips")
    (tmp_path / "empty").mkdir()
    for folder in (table.parent, table / "year=2015/month=03/day=16", table / ".hoodie"):
        message = refusal(hoodlet, "read", folder)
        assert f"{folder} is not a Hudi table" in message
        assert f"there is a table at {table}\n" in message
    for folder in ("empty", "absent"):
        message = refusal(hoodlet, "describe", folder)
        assert "is not a Hudi table" in message
        assert "there is a table" not in message
    assert not (tmp_path / "absent").exists()


@pytest.mark.parametrize("name", ["v6_cow_trips", "v9_cow_txns_simple_nometa", "v6_mor_bucket", "v9_mor_bucket"])
@pytest.mark.parametrize("harm", ["remove", "remove folder", "cut", "blank"])
def test_a_harmed_base_file_is_named(hoodlet, table, name, harm):
    file = live_base_file(hoodlet, unzip(name, table))
    content = file.read_bytes()
    if harm == "remove":
        file.unlink()
    elif harm == "remove folder" and file.parent != table:
        shutil.rmtree(file.parent)
    else:
        file.write_bytes(content[:-9] if harm == "cut" else bytes(len(content)))
    message = hoodlet.run("read", table, status=1).stderr
    assert str(file.parent if harm == "remove folder" else file) in message


@pytest.mark.parametrize("name", ["v6_mor_event_time", "v9_mor_event_time"])
@pytest.mark.parametrize("harm", ["remove", "cut", "empty", "blank", "wrong trailer", "wrong length"])
def test_a_harmed_log_of_a_completed_commit_is_named(hoodlet, table, name, harm):
    file = min(path for path in unzip(name, table).glob(".*.log.*") if path.suffix != ".crc")
    content = file.read_bytes()
    harmed = {
        "cut": content[:-9],
        "empty": b"",
        "blank": bytes(len(content)),
        "wrong trailer": content[:-2] + b"\xff\xff",
        "wrong length": content[:8] + b"\xff" + content[9:],
    }
    if harm == "remove":
        file.unlink()
    else:
        file.write_bytes(harmed[harm])
    assert file.name in refusal(hoodlet, "read", table)


@pytest.mark.parametrize("name", ["v6_cow_trips", "v9_cow_txns_simple_nometa"])
def test_a_torn_commit_file_is_named(hoodlet, table, name):
    file = max((unzip(name, table) / ".hoodie").glob("[0-9]*.commit" if name < "v8" else "timeline/[0-9]*.commit"))
    file.write_bytes(file.read_bytes()[:-30])
    assert str(file) in refusal(hoodlet, "read", table)


@pytest.mark.parametrize("name", ["v6_cow_archived_cleaned", "v9_mor_archived_cleaned"])
def test_cleaned_history_is_refused_naming_the_earliest_readable_instant(hoodlet, table, name):
    instants = hoodlet.timeline(unzip(name, table), "--all")
    commits = [entry["instant"] for entry in instants if entry["action"] != "clean"]
    earliest = refusal(hoodlet, "read", table, "--as-of", commits[0]).split()[-1]
    assert commits[0] < earliest <= commits[-1]
    for commit in commits:
        for flags in (["--as-of", commit], ["--begin", "earliest", "--end", commit]):
            if commit < earliest:
                assert f"can still be read is {earliest}" in refusal(hoodlet, "read", table, *flags)
            else:
                assert hoodlet.read(table, *flags)


def test_a_table_without_commit_times_has_no_incremental_query(hoodlet, table):
    unzip("v6_cow_simplekeygen_hivestyle_no_metafields", table)
    assert "hoodie.populate.meta.fields=false" in refusal(hoodlet, "read", table, "--begin", "earliest")


@pytest.mark.parametrize(
    ("flags", "part"),
    [
        (["--as-of", "last week"], "'last week' is not a time"),
        (["--as-of", "2024-01-01", "--begin", "2023-01-01"], "--as-of does not go with"),
        (["--begin", "2024-01-02", "--end", "2024-01-01"], "after its end"),
        (["-o", "hoodie.datasource.query.type=incremental"], "needs hoodie.datasource.read.begin.instanttime"),
        (["--begin", "0", "-o", "hoodie.datasource.read.begin.instanttime=0"], "not both"),
        (["--follow", "--end", "2024-01-01"], "--follow has no end"),
        (["--follow", "--output", "parquet"], "not parquet"),
        (["--follow", "--columns", "nothing"], "no column 'nothing'"),
    ],
)
def test_a_query_that_makes_no_sense_is_wrong_usage(hoodlet, table, flags, part):
    assert part in refusal(hoodlet, "read", unzip("v6_cow_trips", table), *flags, status=2)
