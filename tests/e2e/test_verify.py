"""Each fault is made on purpose; `verify` must name it, and its command must mend it."""

import shutil
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.clustering import FLAGS, in_order, leave_pending, row, scatter
from harness.hoodlet import PROGRAM
from harness.java_tables import FOLDER, unzip
from harness.process import environment
from harness.rows import parse_jsonl
from harness.streaming import numbered

JAVA_TABLES = sorted(path.name.split(".")[0] for path in FOLDER.glob("*.expected.jsonl"))
JAVA_FINDINGS = {
    "v9_cow_timebasedkeygen_epochmillis": ["duplicate-keys", "metadata-table"],
    "v9_cow_timebasedkeygen_nonhivestyle": ["duplicate-keys", "metadata-table"],
    "v9_mor_nonpartitioned_rollback": ["duplicate-keys", "metadata-table"],
    "v6_mor_pending_compaction": ["unfinished-instant"],
    "v9_mor_pending_compaction": ["unfinished-instant"],
    "v6_mor_unfinished_commit": ["unfinished-instant"],
    "v9_cow_unfinished_commit": ["unfinished-instant"],
}


@pytest.fixture
def table(tmp_path):
    """Commands must quote this name."""
    return tmp_path / "it's a table"


def verify(hoodlet, table, *flags):
    """The findings, having checked that the exit status goes with them and that nothing changed."""

    def state():
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in table.rglob("*")}

    before = state()
    result = hoodlet.run("verify", table, *flags, status=None)
    findings = parse_jsonl(result.stdout)
    assert result.returncode == any(finding["severity"] == "damage" for finding in findings), result.stderr
    assert all(finding["command"] or finding["advice"] for finding in findings)
    assert state() == before
    return findings


def kinds(findings):
    return [(finding["severity"], finding["check"]) for finding in findings]


def mend(hoodlet, table, findings):
    env = environment()
    env["PATH"] = f"{PROGRAM.parent}:{env['PATH']}"
    for command in dict.fromkeys(finding["command"] for finding in findings):
        subprocess.run(["sh", "-c", command], cwd=hoodlet.folder, env=env, check=True)
    assert verify(hoodlet, table) == []


def base_files(hoodlet, table):
    return [table / group["partition"] / group["base_file"] for group in hoodlet.jsonl("files", table)]


@pytest.mark.usefixtures("shared")
@pytest.mark.parametrize("name", JAVA_TABLES)
def test_java_tables_have_only_their_known_faults(hoodlet, table, name):
    assert [finding["check"] for finding in verify(hoodlet, unzip(name, table))] == JAVA_FINDINGS.get(name, [])


@pytest.mark.parametrize(
    ("table_type", "index", "region"), [("cow", "simple", "north"), ("mor", "global_simple", "far")]
)
def test_duplicate_keys_are_named_and_the_newest_rows_kept(hoodlet, table, table_type, index, region):
    rows = scatter(hoodlet, table, "--type", table_type, "--index", index)
    rows["a01"] = row("a01", 9, "newer", region)
    hoodlet.write(table, [rows["a01"], row("a00", 0, "older", region)], "--op", "insert")
    findings = verify(hoodlet, table)
    assert kinds(findings) == [("damage", "duplicate-keys")]
    assert findings[0]["message"].endswith("holds 2 keys more than once: 'a00', 'a01'")
    assert findings[0]["command"] in hoodlet.run("verify", table, "--output", "table", status=1).stdout
    mend(hoodlet, table, findings)
    assert hoodlet.read(table) == in_order(rows)


def test_a_duplicate_is_found_among_more_keys_than_fit_in_memory(hoodlet, table, tmp_path):
    keys = [f"{number:0400}" for number in [*range(32000), 17]]
    pq.write_table(pa.table({"id": keys}), tmp_path / "keys.parquet")
    hoodlet.run("write", table, "keys.parquet", "--key", "id", "--op", "bulk_insert")
    [finding] = verify(hoodlet, table, "--memory", "128MiB")
    assert finding["message"].endswith(f"1 key more than once: '{17:0400}'")
    failure = hoodlet.run("verify", table, "--memory", "128MiB", env={"TMPDIR": str(tmp_path / "absent")}, status=1)
    assert "cannot write a spill file" in failure.stderr


def test_each_missing_or_damaged_file_is_named(hoodlet, table):
    scatter(hoodlet, table, "--type", "mor")
    missing, cut, garbled, *_ = base_files(hoodlet, table)
    log = next(table.glob("north/.*.log.*"))
    missing.unlink()
    cut.write_bytes(cut.read_bytes()[:-1])
    garbled.write_bytes(b"PAR1" + b"\xff" * 60 + garbled.read_bytes()[64:])
    log.write_bytes(log.read_bytes()[:-8] + bytes(8))
    findings = verify(hoodlet, table)
    named = {
        path: [each["check"] for each in findings if path.name in each["message"]]
        for path in (missing, cut, garbled, log)
    }
    assert named == {missing: ["missing-file"], cut: ["damaged-file"], garbled: ["damaged-file"], log: ["damaged-file"]}
    assert len(findings) == 4


@pytest.mark.usefixtures("shared")
@pytest.mark.parametrize("name", ["v6_cow_archived_cleaned", "v9_mor_archived_cleaned"])
def test_a_lost_file_of_an_archived_commit_is_noticed(hoodlet, table, name):
    unzip(name, table)
    oldest = min(hoodlet.jsonl("files", table), key=lambda group: group["base_instant"])
    assert oldest["base_instant"] < hoodlet.commits(table)[0]
    (table / oldest["partition"] / oldest["base_file"]).unlink()
    findings = verify(hoodlet, table)
    assert kinds(findings) == [("damage", "missing-file")]
    assert oldest["file_id"] in findings[0]["message"]


def test_going_back_as_advised_gets_past_a_lost_file(hoodlet, table):
    rows = scatter(hoodlet, table)
    good = hoodlet.commits(table)[-1]
    hoodlet.write(table, [row("a01", 7)])
    next(table.glob(f"north/*_{hoodlet.commits(table)[-1]}.parquet")).unlink()
    [finding] = verify(hoodlet, table)
    assert "hoodlet restore" in finding["advice"]
    hoodlet.run("restore", table, good)
    assert verify(hoodlet, table) == []
    assert hoodlet.read(table) == in_order(rows)


def test_a_damaged_commit_is_named(hoodlet, table):
    scatter(hoodlet, table)
    commit = next(table.glob(".hoodie/timeline/*_*.commit"))
    commit.write_bytes(commit.read_bytes()[:100])
    findings = verify(hoodlet, table)
    assert kinds(findings) == [("damage", "damaged-timeline")]
    assert commit.name in findings[0]["message"]


def test_stray_files_and_a_lost_partition_marker_are_mended(hoodlet, table):
    rows = scatter(hoodlet, table)
    model = base_files(hoodlet, table)[0]
    shutil.copy(model, model.with_name("stray-0_0-0-0_29990101000000000.parquet"))
    shutil.copy(model, model.with_name("part-00000.parquet"))
    assert kinds(verify(hoodlet, table)) == [("warning", "stray-file")] * 2

    shutil.copy(model, model.with_name(f"copy{model.name}"))
    (table / "north/.hoodie_partition_metadata").unlink()
    findings = verify(hoodlet, table)
    assert [check for severity, check in kinds(findings) if severity == "damage"] == [
        "stray-file",
        "missing-file",
        "duplicate-keys",
    ]
    mend(hoodlet, table, findings)
    assert hoodlet.read(table) == in_order(rows)


def change_properties(table, old, new):
    path = table / ".hoodie/hoodie.properties"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("check", "flags", "old", "new"),
    [
        ("wrong-partition", (), "partition.fields=region", "partition.fields=v"),
        ("wrong-bucket", ("--index", "bucket", "--buckets", 2), "hoodlet.buckets=2", "hoodlet.buckets=3"),
    ],
)
def test_rows_in_the_wrong_place_are_moved(hoodlet, table, check, flags, old, new):
    rows = scatter(hoodlet, table, *flags)
    change_properties(table, old, new)
    findings = verify(hoodlet, table)
    assert set(kinds(findings)) == {("damage", check)}
    mend(hoodlet, table, findings)
    assert hoodlet.read(table) == in_order(rows)


def test_unfinished_instants_are_warnings(hoodlet, table):
    rows = scatter(hoodlet, table, "--auto-cluster=false")
    clustering = leave_pending(hoodlet, table, "inflight")
    hoodlet.write(table, [row("never committed")])
    write = hoodlet.commits(table)[-1]
    next(table.glob(f".hoodie/timeline/{write}_*.commit")).unlink()
    findings = verify(hoodlet, table)
    assert [finding["message"] for finding in findings] == [
        f"the clustering {clustering} is unfinished (inflight)",
        f"the commit {write} is unfinished (inflight)",
    ]
    mend(hoodlet, table, reversed(findings))
    assert hoodlet.read(table) == in_order(rows)


def test_small_files_and_overdue_services_are_warnings(hoodlet, table):
    flags = (*FLAGS, "--type", "mor", "--compact-every", 2, "-o", "hoodie.table.services.enabled=false")
    flags += ("--retain-commits", 1, "--keep-min-commits", 3, "--keep-max-commits", 4)
    for commit in range(12):
        hoodlet.write(table, [row("hot", commit), row(commit, region="south")], *flags)
        if commit == 1:
            hoodlet.run("compact", table)
    findings = verify(hoodlet, table)
    assert kinds(findings) == [
        ("warning", check) for check in ("small-files", "overdue-compaction", "overdue-clean", "overdue-archive")
    ]
    mend(hoodlet, table, findings)


def test_a_live_writer_and_its_services_cause_no_damage(hoodlet, table, kafka, topic, stream):
    kafka.produce(topic, numbered("k", 5))
    stream.catch_up("--type", "mor", "--small-file-limit", 0, "--compact-every", 2, "--cluster-every", 3)
    kafka.produce(topic, [each | {"ts": commit} for commit in range(90) for each in numbered("k", 5, commit // 3 * 5)])
    running = stream.start(
        "--trigger", "1ms", "--max-offsets-per-trigger", 5, "-o", "hoodie.cleaner.commits.retained=1"
    )
    checks = set()
    for _ in range(15):
        checks |= {finding["check"] for finding in hoodlet.jsonl("verify", table)}
    stream.wait_for_checkpoint(running, {topic: [455]})
    assert not checks & {"stray-file", "unread-rows"}
