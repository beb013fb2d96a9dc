"""Four jobs that Spark ran with Hudi, run from their own option files, give the rows that Spark's gave."""

from collections import Counter

import pytest

from harness.rows import parse_jsonl, sorted_rows
from harness.streaming import Stream, dead_letters, outcomes


class Job:
    def __init__(self, folder):
        self.folder = folder
        self.flags = ("--config", folder / "job.properties", "--schema", (folder / "schema.txt").read_text())

    def messages(self, name):
        return (self.folder / name).read_bytes().removesuffix(b"\n").split(b"\n")

    def expected(self, name="expected"):
        return sorted_rows(parse_jsonl((self.folder / f"{name}.jsonl").read_text()))


@pytest.fixture
def job(shared):
    return lambda name: Job(shared / "pipelines" / name)


def totals(stream):
    return sum((Counter(outcomes(commit)) for commit in stream.commits()), Counter())


def assert_reasons(letters, *expected):
    assert len(letters) == len(expected)
    for letter, reason in zip(sorted(letters, key=lambda letter: letter["offset"]), expected, strict=True):
        assert reason in letter["reason"]


def test_dns(job, hoodlet, kafka, table, tmp_path):
    dns = job("dns")
    flags = ("--format", "delimited", "--delimiter", "|", "--sql", (dns.folder / "transform.sql").read_text())
    stream = Stream(hoodlet, table, kafka.brokers, *dns.flags, *flags, "--dead-letters", tmp_path / "dead")
    kafka.create_topic("dns")
    for batch in ("batch-1.txt", "batch-2.txt"):
        kafka.produce("dns", dns.messages(batch))
        stream.catch_up()
    assert stream.rows() == dns.expected()
    assert (totals(stream)["filtered"], totals(stream)["dead"]) == (3, 3)

    kafka.produce("dns", dns.messages("odd.txt"))
    stream.catch_up()
    assert stream.rows() == dns.expected()
    miscounts = [f"9 fields expected, {found} found" for found in (4, 10, 1, 10)]
    assert_reasons(dead_letters(tmp_path / "dead"), *miscounts, "key field client_ip")


def test_trips(job, hoodlet, table):
    trips = job("trips")
    hoodlet.run("write", table, trips.folder / "batch-1.jsonl", *trips.flags, "--mode", "overwrite")
    hoodlet.run("write", table, trips.folder / "batch-2.jsonl")
    hoodlet.run("write", table, trips.folder / "batch-3-delete.jsonl", "--op", "delete")
    first = hoodlet.commits(table)[0]
    assert hoodlet.read(table) == trips.expected()
    assert hoodlet.read(table, "--as-of", first) == trips.expected("expected-as-of-1")
    assert hoodlet.read(table, "--begin", first) == trips.expected("expected-after-1")


def test_users(job, hoodlet, kafka, table, tmp_path):
    users = job("users")
    stream = Stream(hoodlet, table, kafka.brokers, *users.flags, "--trigger", "10s")
    kafka.create_topic("users")
    for batch in ("batch-1.jsonl", "batch-2.jsonl"):
        kafka.produce("users", users.messages(batch))
        stream.catch_up()
    assert stream.rows() == users.expected()
    assert len(list(table.glob("1709*"))) == 5

    kafka.produce("users", users.messages("odd.jsonl"))
    assert "field age" in stream.fail()
    stream.catch_up("--dead-letters", tmp_path / "dead")
    quoted = {"id": "u21", "name": "age is quoted", "age": 42, "event_time": 1709280000000}
    assert stream.rows() == sorted_rows([*users.expected(), quoted])
    assert_reasons(dead_letters(tmp_path / "dead"), "abc", "2147483648", "JSON", "event_time", "JSON")


def test_transactions(job, hoodlet, kafka, table, tmp_path):
    transactions = job("transactions")
    stream = Stream(hoodlet, table, kafka.brokers, *transactions.flags)
    topics = [kafka.create_topic(name) for name in ("shop.north", "shop.south")]
    for batch in (1, 2):
        for topic in topics:
            kafka.produce(topic, transactions.messages(f"batch-{batch}.{topic}.jsonl"))
        stream.catch_up()
    assert stream.rows() == transactions.expected()
    folders = {row["_hoodie_partition_path"] for row in hoodlet.read(table, "--meta")}
    assert folders == {"2024/03/01", "2024/03/02", "__HIVE_DEFAULT_PARTITION__"}

    kafka.produce(topics[0], transactions.messages("odd.jsonl"))
    stream.catch_up("--dead-letters", tmp_path / "dead")
    added = {row["id"]: row for row in stream.rows() if row not in transactions.expected()}
    assert added.keys() == {"12", "20"}
    assert (added["12"]["hudi_delta_streamer_ingest_date"], added["20"]["price"]) == ("", 12.5)
    assert_reasons(dead_letters(tmp_path / "dead"), "免费", "create_time", "JSON")
