"""`hoodlet run`: many pipelines in one process."""

import re
from pathlib import Path

import pytest

from harness.monitor import Monitor
from harness.streaming import numbered, rows

COLUMNS = "schema=id string, ts long, v string\nkey=id\norder-by=ts\n"


@pytest.fixture
def job(tmp_path, kafka):
    """`job("a", "topic=t")` writes a.properties, for the table a."""

    def write(name, *lines):
        path = tmp_path / f"{name}.properties"
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join([f"{COLUMNS}path={name}\nbrokers={kafka.brokers}", *lines]))
        return f"{name}.properties"

    return write


def test_a_pipeline_that_fails_stops_no_other_and_is_started_again(hoodlet, kafka, topic, tmp_path, job):
    late = f"{topic}-late"
    files = job("good", f"topic={topic}"), job("late", f"topic={late}"), job("wrong", f"topic={topic}", "key=nope")
    monitor = Monitor(hoodlet.spawn("run", *files, "--trigger", "100ms", "--metrics", 0))
    assert f"topic {late} does not exist" in monitor.wait_for_state("failed", "late")["error"]
    assert "nope" in monitor.wait_for_state("failed", "wrong")["error"]
    kafka.produce(topic, rows("a/1/x"))
    monitor.wait_for({"messages_total{outcome=applied}": 1, "pipeline_up": 1}, "good")
    assert monitor.get("/readyz")[0] == 503
    assert monitor.get("/readyz?pipeline=good") == (200, "good: healthy\n")

    kafka.produce(kafka.create_topic(late), rows("b/1/y"))
    assert monitor.wait_for({"messages_total{outcome=applied}": 1}, "late")["pipeline_restarts_total"] > 0
    assert monitor.status()["late"]["error"] is None
    assert monitor.metrics("wrong")["pipeline_restarts_total"] == monitor.metrics("wrong")["pipeline_up"] == 0
    assert monitor.running.terminate() == 2
    assert (hoodlet.read(tmp_path / "good"), hoodlet.read(tmp_path / "late")) == (rows("a/1/x"), rows("b/1/y"))
    log = monitor.running.log
    assert f"error: late: topic {late} does not exist" in log
    assert re.search(r"^good: commit \d+: 1 message", log, re.MULTILINE)
    assert log.endswith("error: 1 of 3 pipelines failed: wrong\n")


def test_it_exits_when_no_pipeline_is_running(hoodlet, kafka, topic, job):
    kafka.produce(topic, [*rows("a/1/x"), "{"])
    files = (
        job("poisoned", f"topic={topic}"),
        job("whole", f"topic={topic}", "dead-letters=dead", "until-caught-up=true"),
    )
    assert hoodlet.run("run", *files, status=1).stderr.endswith("1 of 2 pipelines failed: poisoned\n")
    assert hoodlet.read("whole") == rows("a/1/x")


def test_pipelines_of_different_topics_may_share_a_table(hoodlet, kafka, job):
    topics = [kafka.create_topic(), kafka.create_topic()]
    for topic in topics:
        kafka.produce(topic, numbered(topic, 3))
    files = [job(topic, f"topic={topic}", "path=both", "op=insert") for topic in topics]
    hoodlet.run("run", *files, "--until-caught-up", "--max-offsets-per-trigger", 1)
    assert hoodlet.read("both") == [row for topic in sorted(topics) for row in numbered(topic, 3)]


def test_flags_beat_a_pipelines_file_which_beats_config(hoodlet, kafka, topic, tmp_path, job):
    kafka.produce(topic, numbered("a", 4))
    (tmp_path / "common.properties").write_text(f"topic={topic}\ntype=mor\nmemory=200MiB\n")
    files = job("a/job", "type=cow", "maxOffsetsPerTrigger=1"), job("b/job", "sql=select * from source")
    flags = ("--config", "common.properties", "--max-offsets-per-trigger", 2, "--until-caught-up")
    log = hoodlet.run("run", *files, *flags).stderr
    assert [hoodlet.jsonl("describe", name)[0]["type"] for name in ("a/job", "b/job")] == ["cow", "mor"]
    assert sorted(re.findall(r"(\S+): commit \d+: 2 messages", log)) == ["a/job", "a/job", "b/job", "b/job"]
    assert "done: 8 messages in 4 commits" in log


@pytest.mark.parametrize(
    ("lines", "flags", "complaint"),
    [
        (["path=a"], ["-o", "topic=t"], "a and b name the same table and the same topics"),
        (["tirgger=1s"], [], "b.properties: unknown option tirgger"),
        (["console=true"], [], "b: console and dry-run are for ingest alone"),
        (["memory=500MiB"], [], "these 2 pipelines need --memory 556MiB or more"),
        (["sql=select 1"], ["--memory", "128MiB"], "these 2 pipelines need --memory 152MiB or more, and it is 128MiB"),
        ([], ["empty.properties"], "empty.properties names no table; add path=TABLE"),
        ([], ["missing.properties"], "missing.properties"),
    ],
)
def test_files_that_cannot_work_stop_the_run_before_any_starts(hoodlet, topic, tmp_path, job, lines, flags, complaint):
    (tmp_path / "empty.properties").touch()
    assert complaint in hoodlet.run("run", job("a", f"topic={topic}"), job("b", *lines), *flags, status=2).stderr
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize(
    ("count", "memory_mib", "messages"),
    [(12, 160, 15000), pytest.param(50, 512, 50000, marks=pytest.mark.soak)],
)
def test_pipelines_that_all_have_a_backlog_stay_within_one_limit(hoodlet, kafka, job, count, memory_mib, messages):
    topic = kafka.create_topic(partitions=2)
    hoodlet.run("generate", "trips", "-n", messages, "--brokers", kafka.brokers, "--topic", topic)
    settings = (f"topic={topic}", "schema=uuid string, ts long, rider string, fare double", "key=uuid", "type=mor")
    files = [job(f"t{number}", *settings) for number in range(count)]
    monitor = Monitor(hoodlet.spawn("run", *files, "--memory", f"{memory_mib}MiB", "--trigger", "1s", "--metrics", 0))
    for number in range(count):
        monitor.wait_for({"messages_total{outcome=applied}": messages}, f"t{number}")
    peak_kib = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{monitor.running.process.pid}/status").read_text())
    assert int(peak_kib[0]) < memory_mib * 1024
    assert monitor.running.terminate() == 0
    assert hoodlet.sql("select count(distinct uuid) n from t", t="t0") == [{"n": messages}]
