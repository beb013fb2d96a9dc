"""Each kind of query, on tables of every version that Hoodlet writes."""

import pytest

from harness.rows import parse_jsonl

SCHEMA = "id string, ts long, v string, _hoodie_is_deleted boolean"


def row(text):
    key, ts, value = text.split("/")
    return {"id": key, "ts": int(ts), "v": value, "_hoodie_is_deleted": value == "deleted"}


def texts(rows):
    return sorted(f"{each['id']}/{each['ts']}/{each['v']}" for each in rows)


def create(hoodlet, table, table_type, version):
    flags = ["--schema", SCHEMA, "--key", "id", "--order-by", "ts", "--type", table_type, "--table-version", version]
    hoodlet.write(table, [row("a/1/x"), row("b/1/x")], *flags)


@pytest.mark.parametrize("version", [5, 6, 8, 9])
@pytest.mark.parametrize("table_type", ["cow", "mor"])
def test_history_reads_the_same_before_and_after_compaction(hoodlet, table, table_type, version):
    create(hoodlet, table, table_type, version)
    hoodlet.write(table, [row("a/2/y")])
    hoodlet.write(table, [row("b/3/deleted"), row("c/3/z")])
    first, second, third = hoodlet.commits(table)[:3]

    def check():
        assert texts(hoodlet.read(table, "--as-of", first)) == ["a/1/x", "b/1/x"]
        assert texts(hoodlet.read(table, "--begin", first, "--end", second)) == ["a/2/y"]
        assert texts(hoodlet.read(table, "--begin", first)) == ["a/2/y", "c/3/z"]
        assert hoodlet.read(table, "--begin", third) == []
        assert hoodlet.sql("select count(*) as n from t", "--begin", second, t=table) == [{"n": 1}]

    check()
    if table_type == "mor":
        hoodlet.run("compact", table)
        check()
    assert texts(hoodlet.read(table, "--read-optimized")) == ["a/2/y", "c/3/z"]


@pytest.mark.parametrize("version", [6, 9])
def test_follow_shows_writes_and_new_columns_but_not_compaction(hoodlet, table, version):
    create(hoodlet, table, "mor", version)
    follower = hoodlet.spawn("read", table, "--follow", "--limit", 3)
    follower.wait_for_log("following")

    hoodlet.write(table, [row("a/2/y")])
    hoodlet.run("compact", table)
    hoodlet.write(table, [row("a/3/z"), row("b/3/deleted")])
    hoodlet.write(table, [row("c/4/w") | {"note": "new"}], "--evolve")

    assert follower.wait() == 0
    assert parse_jsonl(follower.log.split("\n", 1)[1]) == [row("a/2/y"), row("a/3/z"), row("c/4/w") | {"note": "new"}]
