"""`--metrics`: the figures are the table's, the probes tell the truth, and no client gets in a commit's way."""

import fcntl
import itertools
import json
import math
import re
import socket
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from harness.kafka import Keyed
from harness.monitor import Monitor, Prometheus, promtool
from harness.process import LOOPBACK, ROOT
from harness.proxy import s3_error
from harness.streaming import TABLE_FLAGS, Stream, numbered, rows

DEPLOY = ROOT / "deploy"


def watch(stream, *flags):
    return Monitor(stream.start("--metrics", 0, *flags))


def files_of(hoodlet, table):
    (described,) = hoodlet.jsonl("describe", table)
    names = {"table_partitions": "partitions", "log_backlog_files": "log_files", "log_backlog_bytes": "log_bytes"}
    return {metric: described[field] for metric, field in names.items()} | {
        "base_files": described["base_files"],
        "small_files": described["base_files"],
        "base_bytes": described["base_bytes"],
    }


def test_the_metrics_are_those_of_the_table(hoodlet, kafka, table, stream_of):
    topic = kafka.create_topic(partitions=2)
    stream = stream_of("--topic", topic, "--type", "mor", "--partition-by", "v", "--dead-letters", "dead")
    kafka.produce(topic, rows("a/5/x untouched/1/y"))
    stream.catch_up()
    earlier_bytes = sum(instant["bytes"] for instant in hoodlet.timeline(table))
    monitor = watch(stream, "--sql", "select * from source where id <> 'skip'")
    values = [*map(json.dumps, rows("a/4/x a/6/x b/1/z skip/1/x")), '{"id":']
    kafka.produce(topic, [*values, Keyed("b", None)], partition=1)

    outcomes = {"applied": 2, "stale": 1, "filtered": 1, "dead_letter": 1, "tombstone": 1}
    metrics = monitor.wait_for({f"messages_total{{outcome={name}}}": count for name, count in outcomes.items()})
    for partition, offset in enumerate([2, 6]):
        assert metrics[f"committed_offset{{topic={topic},partition={partition}}}"] == offset
        assert metrics[f"lag_messages{{topic={topic},partition={partition}}}"] == 0
    assert metrics["read_bytes_total"] == sum(map(len, values))
    assert metrics["written_bytes_total"] == sum(each["bytes"] for each in hoodlet.timeline(table)) - earlier_bytes
    assert metrics["commits_total"] == len(stream.commits()) - 1 == metrics["commit_duration_seconds_bucket{le=+Inf}"]
    buckets = [count for name, count in metrics.items() if name.startswith("commit_duration_seconds_bucket")]
    assert buckets == sorted(buckets)
    assert metrics["last_commit_timestamp_seconds"] >= metrics["process_start_time_seconds"]
    assert metrics["freshness_seconds"] == 0
    assert min(metrics[f"stage_seconds_total{{stage={stage}}}"] for stage in ("decode", "write", "commit")) > 0
    assert metrics["storage_requests_total"] > 0
    assert 0 < metrics["process_resident_memory_bytes"] < metrics["memory_limit_bytes"] == 512 << 20
    assert monitor.wait_for(files_of(hoodlet, table))["table_partitions"] == 3
    assert monitor.running.terminate() == 0


def test_lag_without_a_commit_fails_readiness_until_one_lands(kafka, table, stream_of):
    topic = kafka.create_topic(partitions=2)
    stream = stream_of("--topic", topic, "--type", "mor", "--compact-every", 2)
    monitor = watch(stream, "--stalled-after", "1s", "--lease", "1h")
    kafka.produce(topic, rows("a/1/x"))
    monitor.wait_for({"messages_total{outcome=applied}": 1})
    lags = [f"lag_messages{{topic={topic},partition={partition}}}" for partition in range(2)]

    with (table / ".hoodie/.hoodlet/locks/turn.lock").open() as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        kafka.produce(topic, rows("a/2/y"), partition=1)
        metrics = monitor.wait_for({lags[0]: 0, lags[1]: 1, "pipeline_ready": 0, "warnings_total": 1})
        assert metrics["freshness_seconds"] > 0
        status, text = monitor.get("/readyz")
        assert status == 503
        assert text.startswith("events: stalled: the lag is 1, and no commit has landed for ")
        assert "waiting for a turn" in monitor.status()["events"]["recent_warnings"][0]["text"]
        assert monitor.get("/healthz") == (200, "ok\n")

    monitor.wait_for({lags[1]: 0, "service_runs_total{service=compaction}": 1})
    monitor.running.wait_until(lambda: monitor.get("/readyz") == (200, "events: healthy\n"), "readiness")


def test_the_lag_keeps_growing_while_a_limit_holds_reading_back(kafka, stream_of):
    topic = kafka.create_topic(partitions=2)
    kafka.produce(topic, numbered("a", 100))
    monitor = watch(stream_of("--topic", topic), "--max-offsets-per-trigger", 1, "--trigger", "1h")
    lags = [f"lag_messages{{topic={topic},partition={partition}}}" for partition in range(2)]
    monitor.wait_for({lags[0]: 99, lags[1]: 0})
    kafka.produce(topic, numbered("b", 50))
    kafka.produce(topic, numbered("c", 7), partition=1)
    monitor.wait_for({lags[0]: 149, lags[1]: 7})


def test_throttling_a_failing_service_and_the_lease_show_on_s3(hoodlet, kafka, topic, s3, proxy_of):
    proxy, table, numbers = proxy_of(s3), s3.new_table(), itertools.count()

    def rule(request, pass_on):
        if request.method == "DELETE" and ".parquet" in request.target and ".marker" not in request.target:
            return s3_error(403, "AccessDenied")
        return s3_error(503, "SlowDown") if next(numbers) in (3, 9) else pass_on()

    proxy.rule = rule
    kafka.produce(topic, rows("a/1/x a/2/x a/3/x a/4/x"))
    stream = Stream(hoodlet, table, kafka.brokers, "--topic", topic, *TABLE_FLAGS, "--retain-commits", 1)
    monitor = watch(stream, "--max-offsets-per-trigger", 1)
    name = table.rsplit("/", 1)[1]
    metrics = monitor.wait_for({"service_failures_total{service=clean}": 1, "storage_failures_total": 2}, name)
    assert metrics["storage_requests_total"] > 10
    assert monitor.wait_for_state("degraded", name)["reason"] == "clean has failed, and will be tried again"
    assert hoodlet.jsonl("describe", table)[0]["lock_holder"].startswith(f"process {monitor.running.process.pid} on ")
    monitor.running.kill()
    assert hoodlet.jsonl("describe", table)[0]["lock_holder"] is None


def test_slow_and_malformed_clients_hold_up_neither_commits_nor_scrapes(kafka, topic, stream):
    monitor = watch(stream)
    requests = [b"", b"GET /metr", b"\0\xff" * 5000, b"GET /" + b"a" * 100000, b"GET / HTTP/9.9\r\n\r\n"]
    requests += [b"GET / HTTP/1.1\r\nHost: a\r\nContent-Length: 999999\r\n\r\nx"]
    requests += [b"GET /page.js HTTP/1.1\r\nHost: a\r\n\r\n" * 1000]  # And it never reads a reply.
    with ExitStack() as clients:
        for request in requests * 3:
            client = clients.enter_context(socket.create_connection((LOOPBACK, monitor.port)))
            client.send(request, socket.MSG_DONTWAIT)
        kafka.produce(topic, numbered("a", 10))
        monitor.wait_for({"messages_total{outcome=applied}": 10})
        assert monitor.get("/metrics", "POST")[0] == 405
        assert monitor.get("/metrics", "HEAD") == (200, "")
        assert monitor.get("/../../etc/passwd")[0] == monitor.get("/readyz?pipeline=%ff")[0] == 404
        assert monitor.running.terminate() == 0


def listening_addresses(pid):
    """As /proc/net/tcp spells them."""
    links = {str(each.resolve().name) for each in Path(f"/proc/{pid}/fd").iterdir()}
    sockets = [line.split() for name in ("tcp", "tcp6") for line in Path("/proc/net", name).read_text().splitlines()]
    return [fields[1] for fields in sockets if fields[3] == "0A" and f"socket:[{fields[9]}]" in links]


def test_nothing_listens_unless_asked_and_a_bare_port_is_on_loopback(stream):
    running = stream.start()
    assert listening_addresses(running.process.pid) == []
    assert "microhttpd" not in Path(f"/proc/{running.process.pid}/maps").read_text()
    assert running.terminate() == 0
    monitor = watch(stream)
    assert listening_addresses(monitor.running.process.pid) == [f"0100007F:{monitor.port:04X}"]


def test_a_port_in_use_stops_the_run_before_it_writes(kafka, topic, table, stream):
    kafka.produce(topic, rows("a/1/x"))
    with socket.create_server((LOOPBACK, 0)) as taken:
        port = taken.getsockname()[1]
        assert stream.fail("--metrics", port).endswith(f"cannot listen on {LOOPBACK}:{port}: Address already in use")
    assert not table.exists()


@pytest.mark.parametrize("address", ["http", "65536", f"{LOOPBACK}:", f"{LOOPBACK}:-1", ""])
def test_what_is_no_address_is_refused(stream, address):
    assert f"--metrics must be PORT or HOST:PORT, not '{address}'" in stream.fail("--metrics", address, status=2)


def test_prometheus_scrapes_it_and_answers_every_query_of_the_dashboard(hoodlet, kafka, topic, tmp_path):
    kafka.produce(topic, numbered("a", 1000))
    stream = Stream(
        hoodlet, tmp_path / 'a"b\\c\n{é}\udcff', kafka.brokers, "--topic", topic, *TABLE_FLAGS, "--name", "t"
    )
    monitor = watch(stream, "--max-offsets-per-trigger", 1, "--trigger", "500ms")
    with closing(Prometheus(tmp_path, monitor.port, DEPLOY / "alerts.yml")) as prometheus:
        prometheus.wait()
        prometheus.running.wait_until(lambda: any(prometheus.query("rate(hoodlet_commits_total[1h])")), "commits")
        label = json.dumps('a"b\\c\\n{é}\\xff', ensure_ascii=False)
        assert prometheus.query(f"hoodlet_pipeline_up{{pipeline={label}}}") == [1]
        panels = json.loads((DEPLOY / "grafana.json").read_text())["panels"]
        for query in [target["expr"] for panel in panels for target in panel["targets"]]:
            values = prometheus.query(re.sub(r"\$__\w+", "1h", query).replace("$pipeline", ".*"))
            assert values, query
            assert not any(map(math.isnan, values)), query
        for metric in set(re.findall(r"\b(?:hoodlet|process)_\w+", (DEPLOY / "alerts.yml").read_text())):
            assert prometheus.query(metric), metric
    text = monitor.get("/metrics")[1]
    promtool("check", "metrics", stdin=text)
    manual = (ROOT / "docs/monitoring.md").read_text()
    assert [
        name for name in re.findall(r"# TYPE (\S+)", text) if f"`{name.removeprefix('hoodlet_')}`" not in manual
    ] == []


def test_the_alerts_fire_when_they_should_and_each_is_in_the_manual():
    promtool("check", "config", DEPLOY / "prometheus.yml")
    promtool("test", "rules", Path(__file__).with_name("alert_cases.yml"))
    alerts = re.findall(r"alert: (\w+)", (DEPLOY / "alerts.yml").read_text())
    assert re.findall(r"`(Hoodlet\w+)`", (ROOT / "docs/on-call.md").read_text()) == alerts
