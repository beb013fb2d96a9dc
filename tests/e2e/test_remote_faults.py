"""Stores that throttle, lose replies, refuse and fail over."""

import itertools
import json
import socket
import ssl
import subprocess
from contextlib import closing

import pytest

from harness.hdfs import write_site
from harness.process import DEPS, LOOPBACK
from harness.proxy import Proxy, Reply, s3_error
from harness.streaming import TABLE_FLAGS, Stream, numbered, rows

ONE_ROW = '{"id": "z", "ts": 1, "v": "x"}'


def java_error(name, message):
    return Reply(403, json.dumps({"RemoteException": {"exception": name, "message": message}}).encode())


def last_error(hoodlet, table, *flags, status=1, env=None):
    result = hoodlet.run("write", table, "-", *TABLE_FLAGS, *flags, stdin=ONE_ROW, status=status, env=env)
    assert "hush" not in result.stderr
    assert "test-secret-key" not in result.stderr
    return result.stderr.splitlines()[-1]


def test_throttling_and_a_lost_reply_neither_repeat_nor_undo_a_commit(hoodlet, store, proxy_of, kafka, topic):
    messages = numbered("k", 100)
    kafka.produce(topic, messages)
    proxy = proxy_of(store)
    numbers = itertools.count(1)
    lost = []

    def misbehave(request, pass_on):
        if next(numbers) % 3 == 0:
            return s3_error(503, "SlowDown")
        reply = pass_on()
        if request.completes_commit and not lost:
            lost.append(reply.status)
            return None
        return reply

    proxy.rule = misbehave
    stream = Stream(hoodlet, store.new_table(), kafka.brokers, *TABLE_FLAGS, "--topic", topic, "--op", "insert")
    stream.catch_up("--max-offsets-per-trigger", 50)
    hoodlet.env = store.env()
    stream.catch_up()
    assert lost == [200]
    assert stream.rows() == messages
    assert [(entry["action"], entry["state"]) for entry in hoodlet.timeline(stream.table)] == [
        ("commit", "completed")
    ] * 2


@pytest.mark.parametrize("is_stored", [True, pytest.param(False, marks=pytest.mark.soak)])
def test_a_store_that_falls_silent_at_the_commit_leaves_it_to_the_next_run(
    hoodlet, store, proxy_of, kafka, topic, is_stored
):
    messages = numbered("k", 3)
    kafka.produce(topic, messages)
    proxy = proxy_of(store)

    def fall_silent(request, pass_on):
        if not request.completes_commit:
            return pass_on()
        proxy.rule = lambda *_: None
        if is_stored:
            pass_on()
        return None

    proxy.rule = fall_silent
    stream = Stream(hoodlet, store.new_table(), kafka.brokers, *TABLE_FLAGS, "--topic", topic, "--op", "insert")
    assert "may or may not have been stored" in stream.fail("--storage-timeout", "0s", status=75)
    hoodlet.env = store.env()
    assert stream.rows() == (messages if is_stored else [])
    stream.catch_up()
    assert stream.rows() == messages


def test_a_signal_ends_the_tries_at_a_store_that_stays_busy(hoodlet, s3, proxy_of, kafka, topic):
    proxy = proxy_of(s3)
    proxy.rule = lambda *_: s3_error(503, "SlowDown")
    stream = Stream(hoodlet, s3.new_table(), kafka.brokers, *TABLE_FLAGS, "--topic", topic)
    running = hoodlet.spawn(*stream.command, "--storage-timeout", "1h")
    running.wait_until(lambda: proxy.requests, "a request")
    assert running.terminate() == 75
    assert "gave up" in running.log


def test_every_reply_lost_once_changes_nothing(hoodlet, store, proxy_of):
    table = store.new_table()
    proxy = proxy_of(store)
    seen = set()

    def lose_first(request, pass_on):
        reply = pass_on()
        is_new = str(request) not in seen
        seen.add(str(request))
        return None if is_new else reply

    proxy.rule = lose_first
    trips = hoodlet.run("generate", "trips", "-n", 100_000).stdout
    hoodlet.run("write", table, "-", "--key", "uuid", "--op", "bulk_insert", stdin=trips)
    assert hoodlet.sql("select count(distinct uuid) as n from t", t=table) == [{"n": 100_000}]
    assert len(hoodlet.timeline(table)) == 1


def test_a_failed_upload_fails_its_commit_and_leaves_no_parts(hoodlet, s3, proxy_of):
    table = s3.new_table()
    proxy = proxy_of(s3)
    trips = hoodlet.run("generate", "trips", "-n", 100_000).stdout
    proxy.rule = lambda request, pass_on: (
        s3_error(403, "AccessDenied") if "partNumber=1" in request.target else pass_on()
    )
    result = hoodlet.run("write", table, "-", "--key", "uuid", stdin=trips, status=1)
    assert ".parquet: 127.0.0.1" in result.stderr
    assert hoodlet.commits(table) == []
    assert not [key for key in s3.unfinished_uploads() if table.endswith(key.rpartition("/")[0])]


def test_s3_refusals_name_the_object_the_status_and_the_cause(hoodlet, s3, proxy_of):
    table = s3.new_table()
    hoodlet.env = s3.env()
    properties = f"{table}/.hoodie/hoodie.properties"
    error = last_error(hoodlet, table, env={"AWS_SECRET_ACCESS_KEY": "hush"})
    assert all(part in error for part in (properties, "403 SignatureDoesNotMatch", "secret key"))
    error = last_error(hoodlet, table, "-o", "fs.s3a.access.key=nobody", "-o", "fs.s3a.secret.key=hush")
    assert all(part in error for part in (properties, "403 InvalidAccessKeyId", "access key"))
    error = last_error(hoodlet, "s3://absent/events")
    assert all(part in error for part in ("s3://absent/events", "404 NoSuchBucket", "does not exist"))

    hoodlet.write(table, rows("a/1/x"), *TABLE_FLAGS)
    proxy = proxy_of(s3)
    denial = s3_error(403, "AccessDenied", "token hush")
    proxy.rule = lambda request, pass_on: denial if request.body.startswith(b"PAR1") else pass_on()
    error = last_error(hoodlet, table)
    assert all(part in error for part in (f"{table}/", ".parquet", "403 AccessDenied", "s3:PutObject"))
    assert hoodlet.read(table) == rows("a/1/x")


def test_hdfs_refusals_name_the_file_the_status_and_the_cause(hoodlet, hdfs):
    table = hdfs.new_table()
    hoodlet.env = hdfs.env()
    hoodlet.write(table, rows("a/1/x"), *TABLE_FLAGS, "--partition-by", "v")
    error = last_error(hoodlet, table, env={"HADOOP_USER_NAME": "guest"})
    assert all(part in error for part in (table, "403", "user=guest", "HADOOP_USER_NAME"))

    hdfs.set_safe_mode(True)
    try:
        error = last_error(hoodlet, table, status=75)
        assert all(part in error for part in (table, "403", "HDFS is in safe mode"))
        assert hoodlet.read(table) == rows("a/1/x")
    finally:
        hdfs.set_safe_mode(False)

    with_colon = hoodlet.run("write", table, "-", stdin='{"id": "b", "ts": 1, "v": "10:00"}', status=1)
    assert "no name on HDFS can hold ':'" in with_colon.stderr
    hoodlet.write(table, rows("c/1/x"))
    assert hoodlet.read(table) == rows("a/1/x c/1/x")


@pytest.fixture
def closed_port():
    """Ours for the length of the test, and nothing listens there."""
    with socket.socket() as reserved:
        reserved.bind((LOOPBACK, 0))
        yield reserved.getsockname()[1]


def test_a_store_that_is_down_is_worth_a_later_try(hoodlet, store, closed_port):
    table = store.new_table()
    error = last_error(hoodlet, table, status=75, env=store.env(closed_port))
    assert all(part in error for part in (table, f"{closed_port} did not answer"))


def test_a_name_service_follows_the_active_namenode(hoodlet, hdfs, tmp_path, closed_port):
    with closing(Proxy(hdfs.port)) as first, closing(Proxy(hdfs.port)) as second:
        ports = {"down": closed_port, "first": first.port, "second": second.port}
        addresses = {f"dfs.namenode.http-address.lake.{name}": f"{LOOPBACK}:{port}" for name, port in ports.items()}
        write_site(tmp_path / "conf/hdfs-site.xml", {"dfs.ha.namenodes.lake": ",".join(ports), **addresses})
        hoodlet.env = hdfs.env() | {"HADOOP_CONF_DIR": str(tmp_path / "conf")}
        standby = java_error("StandbyException", "Operation category READ is not supported in state standby")

        def step_down_at_commit(request, pass_on):
            reply = pass_on()
            if not request.completes_commit:
                return reply
            first.rule, second.rule = second.rule, lambda _, pass_on: pass_on()
            return None

        first.rule, second.rule = step_down_at_commit, lambda *_: standby
        table = hdfs.new_table().replace(hdfs.url, "hdfs://lake")
        hoodlet.write(table, rows("a/1/x"), *TABLE_FLAGS)
        assert any(request.completes_commit for request in second.requests)
        assert hoodlet.read(table) == rows("a/1/x")
        assert len(hoodlet.timeline(table)) == 1

        second.rule = first.rule
        assert "gave up" in last_error(hoodlet, table, "--storage-timeout", "0s", status=75)


def test_a_namenode_that_wants_kerberos_asks_for_a_ticket(hoodlet, hdfs, proxy_of, tmp_path):
    proxy_of(hdfs).rule = lambda *_: Reply(401, headers={"www-authenticate": "Negotiate"})
    no_tickets = {"KRB5_CONFIG": "/dev/null", "KRB5CCNAME": f"FILE:{tmp_path}/none"}
    assert "kinit" in last_error(hoodlet, hdfs.new_table(), env=no_tickets)


def test_a_bucket_in_another_region_is_followed_there(hoodlet, s3, proxy_of):
    table = s3.new_table()
    proxy = proxy_of(s3)
    moved = s3_error(400, "AuthorizationHeaderMalformed")
    moved.headers["x-amz-bucket-region"] = "eu-north-1"
    proxy.rule = lambda request, pass_on: pass_on() if "/eu-north-1/" in request.headers["authorization"] else moved
    hoodlet.write(table, rows("a/1/x"), *TABLE_FLAGS)
    assert sum("/us-east-1/" in request.headers["authorization"] for request in proxy.requests) == 1


def test_every_object_asks_for_the_chosen_encryption(hoodlet, s3, proxy_of):
    proxy = proxy_of(s3)
    proxy.rule = lambda request, _: s3.send(request.method, request.target, request.body)
    flags = ("-o", "fs.s3a.server-side-encryption-algorithm=SSE-KMS", "-o", "fs.s3a.encryption.key=k1")
    hoodlet.write(s3.new_table(), rows("a/1/x"), *TABLE_FLAGS, *flags)
    name = "x-amz-server-side-encryption"
    puts = [request.headers for request in proxy.requests if request.method == "PUT"]
    assert {(headers[name], headers[f"{name}-aws-kms-key-id"]) for headers in puts} == {("aws:kms", "k1")}


def test_tls_trusts_only_the_given_authority(hoodlet, s3, hdfs, tmp_path):
    def new_certificate(name):
        request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}"]
        files = ["-addext", f"subjectAltName=IP:{LOOPBACK}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run([DEPS / "build/bin/openssl", *request, *files], cwd=tmp_path, check=True, capture_output=True)
        return str(tmp_path / f"{name}.pem")

    ours, another = new_certificate("ours"), new_certificate("another")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(ours, tmp_path / "ours.key")
    with closing(Proxy(s3.port, tls=tls)) as bucket, closing(Proxy(hdfs.port, tls=tls)) as namenode:
        hoodlet.env = {"AWS_ENDPOINT_URL": f"https://{LOOPBACK}:{bucket.port}", "SSL_CERT_FILE": ours}
        in_hdfs = hdfs.new_table().replace(hdfs.url, f"swebhdfs://{LOOPBACK}:{namenode.port}")
        for table, hint in ((s3.new_table(), "AWS_CA_BUNDLE"), (in_hdfs, "certificate")):
            hoodlet.write(table, rows("a/1/x"), *TABLE_FLAGS)
            assert hoodlet.read(table) == rows("a/1/x")
            refusal = hoodlet.run("read", table, status=1, env={"SSL_CERT_FILE": another})
            assert hint in refusal.stderr
