"""Commands on S3 and HDFS give what they give on a disk, in few requests."""

import itertools
import json
import subprocess
import threading

import pytest

from harness.process import ROOT, environment
from harness.proxy import Reply
from harness.streaming import TABLE_FLAGS, Stream, numbered, rows

BY_V = ("--partition-by", "v")


def test_the_storage_contract_holds(store):
    suite = ROOT / "build/sanitize/tests/unit/test_storage"
    result = subprocess.run(
        [suite, store.new_table()], env=environment(**store.env()), capture_output=True, check=False
    )
    assert result.returncode == 0, (result.stdout + result.stderr).decode()


@pytest.mark.parametrize(("kind", "version"), [("mor", 6), ("cow", 9), pytest.param("mor", 9, marks=pytest.mark.soak)])
def test_commands_give_what_they_give_on_a_disk(hoodlet, store, table, kind, version):
    def story(location):
        hoodlet.write(
            location, rows("a/1/x b/1/y+é c/1/x"), *TABLE_FLAGS, *BY_V, "--type", kind, "--table-version", version
        )
        hoodlet.write(location, rows("a/2/x b/0/y+é d/1/z"))
        hoodlet.write(location, rows("c/1/x"), "--op", "delete")
        first, second, _ = hoodlet.commits(location)
        seen = [hoodlet.read(f"{location}/*/*"), hoodlet.read(location, "--as-of", first)]
        seen.append(hoodlet.read(location, "--begin", first, "--end", second))
        if kind == "mor":
            hoodlet.run("compact", location)
        hoodlet.run("sql", "-t", location, "update events set ts = 7 where id = 'b'")
        seen.append(hoodlet.sql("select v, sum(ts) as total from t group by v order by v", t=location))
        timeline = hoodlet.timeline(location)
        if location != table:
            # On version 6 these are the files' times, and Java loses logs unless they are in this order.
            assert all(
                entry["completed"] > entry["instant"] for entry in timeline if entry["action"].endswith("commit")
            )
        seen.append([(entry["action"], entry["state"]) for entry in timeline])
        seen.append(sorted(group["partition"] for group in hoodlet.jsonl("files", location)))
        assert str(location) in hoodlet.run("describe", location).stdout
        return seen

    remote = story(store.new_table())
    assert remote[0] == rows("a/2/x b/1/y+é d/1/z")
    assert remote == story(table)


def test_each_scheme_reaches_the_same_table(hoodlet, s3, hdfs):
    hoodlet.env = s3.env() | hdfs.env()
    in_bucket, in_hdfs = s3.new_table(), hdfs.new_table()
    path = in_hdfs.removeprefix(hdfs.url)
    for location in (in_bucket, in_hdfs):
        hoodlet.write(location, rows("a/1/x"), *TABLE_FLAGS)
    for location in (in_bucket.replace("s3a:", "s3:"), f"webhdfs://127.0.0.1:{hdfs.port}{path}", f"hdfs://{path}/"):
        assert hoodlet.read(location) == rows("a/1/x")

    keys = {"fs.oss.endpoint": s3.env()["AWS_ENDPOINT_URL"], "spark.hadoop.fs.oss.accessKeyId": "test-access-key"}
    keys["fs.oss.accessKeySecret"] = "test-secret-key"
    hoodlet.env = {"AWS_SECRET_ACCESS_KEY": "another"}
    flags = [part for key, value in keys.items() for part in ("-o", f"{key}={value}")]
    assert hoodlet.read(in_bucket.replace("s3a:", "oss:"), *flags) == rows("a/1/x")


def test_a_near_miss_names_the_table_and_overwrite_erases_only_a_table(hoodlet, store):
    table = store.new_table()
    parent = table.rpartition("/")[0]
    hoodlet.write(table, rows("a/1/x b/1/y"), *TABLE_FLAGS, *BY_V)
    hoodlet.write(f"{table}2", rows("n/1/x"), *TABLE_FLAGS)
    for near in (parent, f"{table}/x"):
        assert f"there is a table at {table}\n" in hoodlet.run("read", near, status=1).stderr
    refusal = hoodlet.run(
        "write", parent, "-", *TABLE_FLAGS, "--mode", "overwrite", stdin='{"id":"a","ts":1}', status=2
    )
    assert "will not delete it" in refusal.stderr

    hoodlet.write(table, rows("c/1/z"), "--mode", "overwrite")
    assert hoodlet.read(table) == rows("c/1/z")
    assert len(hoodlet.commits(table)) == 1
    assert hoodlet.read(f"{table}2") == rows("n/1/x")


def test_services_run_beside_ingestion(hoodlet, store, kafka, topic):
    table = store.new_table()
    kafka.produce(topic, [row for ts in range(8) for row in rows(f"a/{ts}/x b/{ts}/y")])
    stream = Stream(hoodlet, table, kafka.brokers, *TABLE_FLAGS, *BY_V, "--topic", topic, "--type", "mor")
    stream.catch_up("--max-offsets-per-trigger", 2, "--compact-every", 3)
    assert stream.rows() == rows("a/7/x b/7/y")
    assert "commit" in {entry["action"] for entry in hoodlet.timeline(table, "--all")}
    assert {entry["state"] for entry in hoodlet.timeline(table)} == {"completed"}


@pytest.mark.parametrize("version", [9, pytest.param(6, marks=pytest.mark.soak)])
def test_each_service_by_hand(hoodlet, store, version):
    table = store.new_table()
    hoodlet.write(table, rows("a/1/x"), *TABLE_FLAGS, "--table-version", version)
    hoodlet.write(table, rows("b/1/x"), "--op", "bulk_insert")
    hoodlet.run("cluster", table)
    assert len(hoodlet.jsonl("files", table)) == 1
    saved = hoodlet.commits(table)[-1]
    hoodlet.run("savepoint", table, saved)
    hoodlet.write(table, rows("a/2/lost"))
    hoodlet.run("restore", table, saved)
    hoodlet.run("savepoint", table, saved, "--delete")
    for ts in (3, 4, 5):
        hoodlet.write(table, rows(f"b/{ts}/y"))

    hoodlet.run("clean", table, "--retain-commits", 1)
    hoodlet.run("archive", table, "--retain-commits", 1, "--keep-min-commits", 2, "--keep-max-commits", 3)
    timeline = hoodlet.timeline(table, "--all")
    assert "clean" in {entry["action"] for entry in timeline}
    assert timeline[0]["archived"]
    assert hoodlet.read(table) == rows("a/1/x b/5/y")
    assert "no damage" in hoodlet.run("verify", table).stderr


def test_dead_letters_are_shown_once_although_the_store_fails_after_the_commit(hoodlet, store, proxy_of, kafka, topic):
    folder = store.new_table()
    kafka.produce(topic, [*rows("a/1/x"), {"id": "b", "ts": "soon", "v": "x"}])
    flags = (*TABLE_FLAGS, "--topic", topic, "--schema", "id string, ts long, v string", "--dead-letters", folder)
    stream = Stream(hoodlet, store.new_table(), kafka.brokers, *flags, "--max-dead-share", 1)
    proxy = proxy_of(store)
    proxy.rule = lambda request, pass_on: Reply(403) if ".jsonl" in request.target else pass_on()
    assert "the next run will show its dead letters" in stream.fail()
    proxy.rule = lambda _, pass_on: pass_on()
    stream.catch_up()
    assert stream.rows() == rows("a/1/x")
    (name,) = [name for name in store.names(folder) if name != ".hoodie"]
    assert name.startswith(hoodlet.commits(stream.table)[-1])
    assert json.loads(store.get(f"{folder}/{name}"))["offset"] == 1


def changes_table(request):
    return request.method != "GET" and "lock" not in request.target and b"validUntil" not in request.body


@pytest.mark.parametrize("kills", [3, pytest.param(99, marks=pytest.mark.soak)])
def test_a_restart_after_a_kill_at_any_request_applies_each_message_once(hoodlet, store, proxy_of, kafka, topic, kills):
    messages = rows("a/1/x b/1/y c/1/x d/1/y")
    kafka.produce(topic, messages)
    flags = (*TABLE_FLAGS, *BY_V, "--topic", topic, "--op", "insert", "--max-offsets-per-trigger", 2)
    proxy = proxy_of(store)
    Stream(hoodlet, store.new_table(), kafka.brokers, *flags).catch_up()
    steps = sum(map(changes_table, proxy.requests))

    for step in range(steps, 0, -(steps // kills + 1)):
        stream = Stream(hoodlet, store.new_table(), kafka.brokers, *flags)
        proxy = proxy_of(store)
        reached = threading.Event()

        def hold(request, pass_on, proxy=proxy, step=step, reached=reached):
            if reached.is_set():
                return None
            reply = pass_on()
            if sum(map(changes_table, proxy.requests)) >= step:
                reached.set()
            return None if reached.is_set() else reply

        proxy.rule = hold
        running = hoodlet.spawn(*stream.command, "--until-caught-up")
        running.wait_until(
            lambda reached=reached, running=running: reached.is_set() or running.process.poll() == 0, "it"
        )
        running.kill()
        hoodlet.env = store.env()
        assert "waiting" not in stream.catch_up().stderr
        assert stream.rows() == messages
        assert {entry["state"] for entry in hoodlet.timeline(stream.table)} == {"completed"}


def test_a_commit_lists_no_data_folder_and_does_not_grow(hoodlet, s3, proxy_of, kafka, topic):
    table = s3.new_table()
    kafka.produce(topic, [row for ts in range(6) for row in rows(f"a/{ts}/x b/{ts}/y new{ts}/1/x")])
    proxy = proxy_of(s3)
    flags = (*TABLE_FLAGS, *BY_V, "--topic", topic, "--type", "mor", "--index", "bucket", "--buckets", 1)
    Stream(hoodlet, table, kafka.brokers, *flags).catch_up(
        "--max-offsets-per-trigger", 3, "--compact-every", 99, "--lease", "1h"
    )

    sent = [str(request) for request in proxy.requests]
    starts = [at for at, request in enumerate(sent) if request.endswith(".deltacommit.requested")]
    commits = [sent[start:end] for start, end in itertools.pairwise(starts[1:])]
    assert len(commits) == 4
    # One more if the batch began long enough after the last commit to look at the timeline again.
    assert {len(commit) for commit in commits} <= {16, 17}
    assert all("/.hoodie/" in request for commit in commits for request in commit if "list-type" in request)


def test_the_files_of_a_commit_are_sent_side_by_side(hoodlet, store, proxy_of):
    table = store.new_table()
    spread = [{"id": "a", "ts": 1, "v": f"p{number}"} for number in range(6)]
    proxy = proxy_of(store)
    all_sent = threading.Barrier(len(spread), timeout=60)

    def gather(request, pass_on):
        if request.body.startswith(b"PAR1"):
            all_sent.wait()
        return pass_on()

    proxy.rule = gather
    hoodlet.write(table, spread, *TABLE_FLAGS, *BY_V, "--threads", 1)
    assert not all_sent.broken
    assert hoodlet.read(table) == spread

    all_asked = threading.Barrier(len(spread), timeout=60)

    def gather_reads(request, pass_on):
        if ".parquet" in request.target and "&via=" not in request.target:
            all_asked.wait()
        return pass_on()

    proxy.rule = gather_reads
    assert hoodlet.read(table, "--threads", 1) == spread
    assert not all_asked.broken


def test_a_query_fetches_only_its_columns(hoodlet, store, proxy_of, tmp_path):
    table = store.new_table()
    source = tmp_path / "trips.jsonl"
    source.write_text(hoodlet.run("generate", "trips", "-n", 100_000, "--seed", 1).stdout)
    hoodlet.run("write", table, source, "--key", "uuid", "--op", "bulk_insert")
    (stored,) = hoodlet.jsonl("files", table)
    assert stored["base_bytes"] > 5 << 20

    proxy = proxy_of(store)
    query = "select count(distinct ts) as times, max(fare) as fare from "
    assert hoodlet.sql(f"{query} t", t=table) == hoodlet.sql(f"{query} '{source}'")
    reads = [request for request in proxy.requests if ".parquet" in request.target and request.reply_bytes]
    assert 2 <= len(reads) <= 5  # The footer, and two columns of two row groups.
    assert sum(request.reply_bytes for request in reads) < stored["base_bytes"] / 4


def test_a_listing_of_several_pages_is_whole(hoodlet, s3, proxy_of):
    """HDFS is set up with short pages, so there every longer test shows this."""
    table = s3.new_table()
    spread = [row | {"v": row["id"]} for row in numbered("p", 7)]
    proxy = proxy_of(s3)
    hoodlet.write(table, spread, *TABLE_FLAGS, *BY_V)

    def shorten(request, pass_on):
        if "list-type" not in request.target:
            return pass_on()
        return s3.send("GET", request.target + "&max-keys=2")

    proxy.rule = shorten
    assert hoodlet.read(table) == spread
    assert any("continuation-token" in request.target for request in proxy.requests)
