"""What a stream says on standard error, what `describe` says of it, and settings from the environment."""

import json
import re
import socket
from datetime import datetime

import pytest

from harness.process import LOOPBACK, free_ports
from harness.streaming import numbered, rows
from harness.terminal import on_terminal


def test_a_terminal_gets_a_live_line_and_no_line_for_each_commit(kafka, topic, stream):
    kafka.produce(topic, numbered("a", 3))
    status, shown = on_terminal(*stream.command, "--until-caught-up")
    assert status == 0
    assert "\r\033[K0 a second  lag 3  no commit yet  0 messages in 0 commits" in shown
    assert not re.search(r"commit \d+:", shown)
    assert "\r\033[Kdone: 3 messages in 1 commit" in shown


def test_json_logs_are_one_object_a_line_whatever_the_text(kafka, topic, stream):
    kafka.produce(topic, [*rows("a/1/x"), {"id": "b", "ts": '"\\\n\x1b[31m'}])
    flags = ("-o", "no.such.key=1", "--log-format", "json")
    failed = [json.loads(line) for line in stream.catch_up(*flags, status=1).stderr.splitlines()]
    assert (failed[0]["level"], failed[-1]["level"]) == ("warning", "error")
    assert failed[-1]["message"] == stream.fail().removeprefix("error: ")
    assert datetime.fromisoformat(failed[0]["time"]).tzname() == "UTC"

    lines = [json.loads(line) for line in stream.catch_up(*flags, "--dead-letters", "dead").stderr.splitlines()]
    (commit,) = [line for line in lines if "instant" in line]
    assert commit.items() >= {"level": "info", "messages": 2, "applied": 1, "dead_letters": 1, "lag": 0}.items()
    assert [commit["instant"]] == stream.hoodlet.commits(stream.table)
    assert json.loads(stream.catch_up("--log-format=json", "--tpoic", status=2).stderr)["level"] == "error"
    assert stream.catch_up("--quiet", "--log-format", "json").stderr == ""


@pytest.mark.parametrize(("flags", "printed"), [((), 3), (("--verbose",), 10)])
def test_warnings_that_keep_coming_are_counted_unless_verbose(kafka, topic, stream, flags, printed):
    kafka.produce(topic, [message for row in numbered("a", 10) for message in (row, row, "{")])
    log = stream.catch_up("--dead-letters", "dead", "--max-offsets-per-trigger", 3, *flags).stderr
    counts = [int(count) for count in re.findall(r"warning: (\d+) more like this, of which the last: bad message", log)]
    assert (log.count("warning: bad message"), sum(counts)) == (printed, 10 - printed)
    assert f"bad message in topic {topic}, partition 0, offset 29" in log


def test_describe_names_the_locks_holder_and_the_lag(hoodlet, kafka, table, stream_of):
    topic = kafka.create_topic(partitions=2)
    stream = stream_of("--topic", topic)
    kafka.produce(topic, rows("a/1/x"))
    running = stream.start()
    stream.wait_for_checkpoint(running, {topic: [1, 0]})

    def describe(*flags):
        (row,) = hoodlet.jsonl("describe", table, *flags)
        return row["lock_holder"], row["lag"], row["lag_by_partition"]

    assert describe() == (f"process {running.process.pid} on {socket.gethostname()}", None, None)
    running.kill()
    kafka.add_partitions(topic, 3)
    kafka.produce(topic, numbered("b", 2))
    kafka.produce(topic, numbered("c", 5), partition=2)
    assert describe("--brokers", kafka.brokers) == (None, 7, f"{topic},0:2,1:0,2:5")
    page = hoodlet.run("describe", table, "--brokers", kafka.brokers, "--output", "table").stdout
    assert f"Lag             7  ({topic},0:2,1:0,2:5)\nLocked by       nobody\n" in page

    result = hoodlet.run("describe", table, "--brokers", f"{LOOPBACK}:{free_ports(1)[0]}")
    assert "warning: the lag is not known: cannot reach Kafka" in result.stderr
    assert json.loads(result.stdout)["lag"] is None


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("${SECRET_1}", "s${X}"),
        ("<${env:lower}${env.SECRET_1}>", "<ls${X}>"),
        (
            "$${SECRET_1} $$ $SECRET_1 ${lower} ${1} ${} ${SECRET_1",
            "${SECRET_1} $$ $SECRET_1 ${lower} ${1} ${} ${SECRET_1",
        ),
    ],
)
def test_a_settings_file_takes_values_from_the_environment(hoodlet, tmp_path, table, written, meant):
    (tmp_path / "job.properties").write_text(f"sql=select '{written}' as v from source\nspark.x=${{UNSET}}\n")
    hoodlet.env = {"SECRET_1": "s${X}", "lower": "l"}
    hoodlet.write(table, [{"id": 1}], "--config", "job.properties")
    assert hoodlet.read(table) == [{"v": meant}]


def test_a_variable_that_is_missing_or_unfit_is_named_and_its_value_never_shown(tmp_path, stream):
    (tmp_path / "job.properties").write_text("trigger=${PERIOD}\n")
    flags = ("--config", "job.properties", "--dry-run")
    assert stream.fail(*flags, status=2).endswith("job.properties: trigger: the environment variable PERIOD is not set")
    unfit = stream.catch_up(*flags, status=2, env={"PERIOD": "sesame"}).stderr
    assert unfit == "error: job.properties: trigger: the environment gives no valid value for '${PERIOD}'\n"
    plan = map(json.loads, stream.catch_up(*flags, env={"PERIOD": "7s"}).stdout.splitlines())
    assert [row["value"] for row in plan if row["name"] == "trigger"] == [None]
