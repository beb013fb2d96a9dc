"""kill -9 at random moments, beside a broker that restarts. Rows are inserted, so that a replay would show."""

import random
import signal
import time
from contextlib import closing

import pytest

from harness.spark import TINY_JOBS, Spark
from harness.streaming import TABLE_FLAGS, numbered

PARTITIONS = 3
KILLS_BETWEEN_RESTARTS = 50
FLAGS = (
    *(*TABLE_FLAGS, "--op", "insert", "--type", "mor", "--index", "bucket", "--buckets", 2, "--group", ""),
    *("--compact-every", 4, "--retain-commits", 2, "--keep-min-commits", 4, "--keep-max-commits", 6),
    *("--max-offsets-per-trigger", 7, "--trigger", "1ms"),
)


def kill_often(hoodlet, kafka, table, kills, longest_life_s):
    """Returns the rows that were sent."""
    chance = random.Random(1)
    topic = kafka.create_topic(partitions=PARTITIONS)
    command = ("ingest", table, "--brokers", kafka.brokers, "--topic", topic, *FLAGS)
    sent, lives_with_commits = [], 0
    for kill in range(1, kills + 1):
        batch = numbered("k", 30, len(sent))
        kafka.produce(topic, batch, kill % PARTITIONS)
        sent += batch
        running = hoodlet.spawn(*command)
        if kill % KILLS_BETWEEN_RESTARTS == 0:
            running.wait_for_log("reading ")
            kafka.restart()
        # Some die while they recover from the last kill.
        if chance.random() < 0.7:
            running.wait_for_log("reading ")
        time.sleep(chance.uniform(0, longest_life_s))
        running.process.kill()
        assert running.wait() == -signal.SIGKILL, running.log
        lives_with_commits += " messages" in running.log
    hoodlet.run(*command, "--until-caught-up", "--max-offsets-per-trigger", 1000)
    print(f"{kills} kills, {lives_with_commits} after a commit; {len(sent)} messages")
    assert hoodlet.read(table) == sent
    assert hoodlet.jsonl("verify", table) == []
    return sent


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("kills", [6, pytest.param(700, marks=pytest.mark.soak)])
def test_every_message_is_on_the_disk_once(hoodlet, kafka, spark, table, kills):
    sent = kill_often(hoodlet, kafka, table, kills, 0.1)
    assert spark.read(table) == sent


@pytest.mark.soak
@pytest.mark.timeout(1800)
def test_every_message_is_in_the_store_once(hoodlet, kafka, store, s3, tmp_path):
    table = store.new_table()
    sent = kill_often(hoodlet, kafka, table, *((200, 0.4) if store is s3 else (100, 1.5)))
    with closing(Spark("1.2.0", tmp_path, {**TINY_JOBS, **s3.spark_settings()}, jars=["spark-s3"])) as spark:
        assert spark.read(table) == sent
