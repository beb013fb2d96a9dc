"""Each example runs as a newcomer runs it, and its table holds what its generated messages imply."""

import subprocess
from datetime import UTC, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from harness.hoodlet import PROGRAM
from harness.process import ROOT, environment
from harness.rows import parse_jsonl, sorted_rows
from harness.streaming import dead_letters


@pytest.fixture
def example(tmp_path):
    """Runs an example from another folder, and returns where it wrote."""

    def run(name):
        command = [ROOT / "examples" / name / "run.sh", "my lake"]
        subprocess.run(command, cwd=tmp_path, env=environment(HOODLET=str(PROGRAM)), check=True)
        return tmp_path / "my lake"

    return run


def messages(path):
    return parse_jsonl(path.read_text())


def newest(records, key, order):
    return {key(record): record for record in sorted(records, key=order)}.values()


def test_dns(example, hoodlet):
    out = example("dns")
    *lines, _short_time, cut_off = (out / "lookups.txt").read_text().splitlines()
    types = {"1": "A", "5": "CNAME", "15": "MX", "28": "AAAA"}
    lookups = newest((line.split("|") for line in lines), lambda cells: cells[0], lambda cells: cells[2])
    assert hoodlet.read(out / "table") == sorted_rows(
        {
            "client": client,
            "name": name,
            "site": name.partition(".")[2],
            "asked_at": datetime.strptime(time, "%Y%m%d%H%M%S").replace(tzinfo=UTC).strftime("%FT%T.000000Z"),
            "record_type": types[query_type],
            "answer": answer if status == "0" else None,
        }
        for client, name, time, answer, status, query_type, *_ in lookups
    )
    assert [letter["value"] for letter in dead_letters(out / "dead")] == [cut_off.encode()]


def test_trips(example, hoodlet):
    out = example("trips")
    sent = messages(out / "trips.jsonl") + messages(out / "updates.jsonl")
    trips = newest(sent, lambda trip: trip["uuid"], lambda trip: trip["ts"])
    assert len(trips) == 1000
    assert hoodlet.read(out / "table") == sorted_rows(trip for trip in trips if trip["status"] != "cancelled")


def test_users(example, hoodlet):
    out = example("users")
    sent = [user | {"kafka_offset": offset} for offset, user in enumerate(messages(out / "users.jsonl"))]
    users = newest(sent, lambda user: user["id"], lambda user: user["changed"])
    for user in users:
        user.update(user.pop("profile"), interest_count=len(user.pop("interests")))
    assert len(users) == 1000
    assert hoodlet.read(out / "table") == sorted_rows(users)
    assert sorted(folder.name for folder in out.glob("table/2024-*")) == [f"2024-03-0{day}" for day in (1, 2, 3, 4)]


def test_transactions(example, hoodlet):
    out = example("transactions")
    assert hoodlet.read(out / "table") == sorted_rows(
        {
            "receipt": sale["receipt"],
            "shop": shop,
            "paid": sale["paid"],
            "day": datetime.fromtimestamp(sale["paid"], ZoneInfo("Europe/Amsterdam")).strftime("%Y/%m/%d"),
            "item": line["item"],
            "amount": str(line["count"] * Decimal(line["price"])),
        }
        for shop in ("harbour", "station")
        for sale in messages(out / f"{shop}.jsonl")[:2000]
        for line in sale["lines"]
    )
    assert [(letter["topic"], letter["offset"]) for letter in dead_letters(out / "dead")] == [("sales.station", 2000)]


def test_debezium(example, hoodlet):
    out = example("debezium")
    sent = messages(out / "events.jsonl")
    events = newest(sent, lambda event: (event["after"] or event["before"])["id"], lambda event: event["source"]["lsn"])
    accounts = [
        {name: event["after"][name] for name in ("id", "plan", "balance")} for event in events if event["after"]
    ]
    assert len(accounts) == 900
    assert hoodlet.read(out / "table", "--columns", "id,plan,balance") == sorted_rows(accounts)
    assert "email" not in hoodlet.read(out / "table")[0]


@pytest.mark.parametrize(
    ("operand", "status", "reason"),
    [("events", 2, "TOPIC=FILE"), ("events=lost.txt", 1, "cannot open lost.txt"), ("events=large.txt", 1, "4 MiB")],
)
def test_the_broker_refuses_what_it_cannot_serve_whole(hoodlet, tmp_path, operand, status, reason):
    (tmp_path / "large.txt").write_text(("x" * 999 + "\n") * 5000)
    result = hoodlet.run("broker", operand, status=status)
    assert reason in result.stderr
    assert not result.stdout
