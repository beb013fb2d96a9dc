"""The writer's lock on S3 and HDFS."""

import json
import re
import signal
import threading
import time

import pytest

from harness.proxy import s3_error
from harness.streaming import TABLE_FLAGS, Stream, rows

LEASE = r"/locks/streams/\w+\.lock$"
TURNS = (".hoodie/.locks/table_lock.json", ".hoodie/.hoodlet/locks/turn.lock")


@pytest.fixture
def stream_on(hoodlet, kafka, topic):
    """In insert mode, where a message that is applied twice shows."""
    return lambda store: Stream(
        hoodlet, store.new_table(), kafka.brokers, *TABLE_FLAGS, "--topic", topic, "--op", "insert"
    )


def test_a_second_run_is_refused_until_the_first_is_dead(store, stream_on, kafka, topic):
    stream = stream_on(store)
    kafka.produce(topic, rows("a/1/x"))
    first = stream.start("--lease", "1h")
    first.wait_for_log("1 message")
    assert f"{stream.table} is being written by process {first.process.pid} on " in stream.fail()

    first.process.kill()  # Not yet waited for, so it is still in the table of processes.
    kafka.produce(topic, rows("b/1/x"))
    assert "waiting" not in stream.catch_up().stderr
    assert stream.rows() == rows("a/1/x b/1/x")


@pytest.mark.parametrize("moment", [pytest.param("data", marks=pytest.mark.soak), "last look"])
def test_a_frozen_run_commits_nothing_once_another_has_taken_over(
    hoodlet, store, stream_on, proxy_of, kafka, topic, moment
):
    stream = stream_on(store)
    kafka.produce(topic, rows("a/1/x"))
    stream.catch_up()
    kafka.produce(topic, rows("b/1/x"))
    proxy = proxy_of(store)
    spawned, frozen = threading.Event(), threading.Event()

    def freeze(request, pass_on):
        reply = pass_on()
        has_data = any(each.body.startswith(b"PAR1") for each in proxy.requests)
        is_last_look = request.method == "GET" and any(map(request.target.__contains__, TURNS)) and reply.status == 200
        if has_data and (moment == "data" or is_last_look) and not frozen.is_set():
            spawned.wait()
            first.process.send_signal(signal.SIGSTOP)
            frozen.set()
        return reply

    proxy.rule = freeze
    first = hoodlet.spawn(*stream.command, "--until-caught-up", "--lease", "3s")
    spawned.set()
    first.wait_until(frozen.is_set, "the data file")
    hoodlet.env = store.env()
    stream.catch_up()
    timeline = hoodlet.timeline(stream.table)

    first.process.send_signal(signal.SIGCONT)
    assert first.wait() == 1
    assert hoodlet.timeline(stream.table) == timeline
    assert stream.rows() == rows("a/1/x b/1/x")
    assert "lost the table" in first.log


def javas_lease(seconds):
    return json.dumps(
        {"expired": False, "validUntil": int((time.time() + seconds) * 1000), "owner": "far-away"}
    ).encode()


def test_a_holder_elsewhere_is_watched_until_it_renews_or_lets_go(hoodlet, s3, stream_on, proxy_of, kafka, topic):
    proxy = proxy_of(s3)
    stream = stream_on(s3)
    table = stream.table
    kafka.produce(topic, rows("a/1/x"))
    stream.catch_up()
    (lease,) = {str(each).partition("/events/")[2] for each in proxy.requests if re.search(LEASE, each.target)}
    for path in (lease, TURNS[0]):
        ours = json.loads(s3.get(f"{table}/{path}"))
        assert (ours["expired"], type(ours["validUntil"]), type(ours["owner"])) == (True, int, str)
    kafka.produce(topic, rows("b/1/x"))

    def contend():
        s3.put(f"{table}/{lease}", javas_lease(3600))
        running = hoodlet.spawn(*stream.command, "--until-caught-up")
        running.wait_for_log("is held by another writer, far-away; waiting up to ")
        return running

    refused = contend()
    s3.put(f"{table}/{lease}", javas_lease(7200))
    assert refused.wait() == 1
    assert "is being written by another writer, far-away" in refused.log

    assert contend().terminate() == 0

    patient = contend()
    s3.put(f"{table}/{lease}", javas_lease(-1))
    assert patient.wait() == 0
    assert hoodlet.read(table) == rows("a/1/x b/1/x")


def test_an_idle_run_keeps_renewing(hoodlet, store, stream_on, proxy_of, kafka, topic):
    stream = stream_on(store)
    kafka.produce(topic, rows("a/1/x"))
    proxy = proxy_of(store)
    first = stream.start("--lease", "3s")

    def spans_a_lease():
        times = [json.loads(each.body)["validUntil"] for each in proxy.requests if b"validUntil" in each.body]
        return times and max(times) - min(times) > 3500

    first.wait_until(spans_a_lease, "renewals")
    assert "is being written by" in stream.fail()
    assert first.terminate() == 0


def test_writers_that_start_together_all_succeed(hoodlet, store, tmp_path):
    table = store.new_table()
    hoodlet.write(table, rows("first/1/x"), *TABLE_FLAGS)
    candidates = rows("a/1/x b/1/x c/1/x d/1/x")
    for row in candidates:
        (tmp_path / f"{row['id']}.json").write_text(json.dumps(row))
    writers = [hoodlet.spawn("write", table, f"{row['id']}.json") for row in candidates]
    assert [writer.wait() for writer in writers] == [0] * 4, [writer.log for writer in writers]
    assert hoodlet.read(table) == [*candidates, *rows("first/1/x")]


@pytest.mark.parametrize("kind", ["ignores", "rejects"])
def test_a_store_without_conditional_writes_is_found_out_before_the_table_is_touched(
    hoodlet, s3, stream_on, proxy_of, kafka, topic, kind
):
    proxy = proxy_of(s3)

    def lack_conditions(request, pass_on):
        if not {"if-match", "if-none-match"} & set(request.headers):
            return pass_on()
        assert b"validUntil" in request.body
        return s3.send("PUT", request.target, request.body) if kind == "ignores" else s3_error(501, "NotImplemented")

    proxy.rule = lack_conditions
    stream = stream_on(s3)
    kafka.produce(topic, rows("a/1/x"))
    first = stream.start()
    first.wait_for_log("1 message")
    assert first.log.count("lacks conditional writes") == 1
    assert "is being written by" in stream.fail()
    assert first.terminate() == 0
    assert stream.rows() == rows("a/1/x")
