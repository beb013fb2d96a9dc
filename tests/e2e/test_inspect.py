"""describe, timeline and files, on tables that Java Hudi wrote."""

import json

import pytest

from harness.java_tables import unzip

pytestmark = pytest.mark.usefixtures("shared")


def page(hoodlet, *arguments):
    return [" ".join(line.split()) for line in hoodlet.run(*arguments, "--output", "table").stdout.splitlines()]


def data_files(table, pattern):
    return [path for path in table.rglob(pattern) if ".hoodie" not in path.parts and path.suffix != ".crc"]


def test_describe_gives_settings_and_sizes(hoodlet, table):
    (facts,) = hoodlet.jsonl("describe", unzip("v6_mor_pending_compaction", table))
    bases, logs = data_files(table, "*.parquet"), data_files(table, ".*.log.*")
    assert facts.pop("schema").startswith("order_id string, ts long, customer string, amount decimal(10,2)")
    assert facts == {
        "name": "v6_mor_pending_compaction",
        "location": str(table),
        "type": "mor",
        "table_version": 6,
        "key": "order_id",
        "order_by": "ts",
        "partition_by": "region",
        "merge": "commit-time",
        "partial_updates": False,
        "metadata_indexes": None,
        "partitions": 2,
        "file_groups": 2,
        "base_files": len(bases),
        "base_bytes": sum(path.stat().st_size for path in bases),
        "log_files": len(logs),
        "log_bytes": sum(path.stat().st_size for path in logs),
        "last_commit": "20261225191838313",
        "pending_instants": 1,
        "kafka_offsets": None,
        "starting_offsets": None,
        "lock_holder": None,
        "lag": None,
        "lag_by_partition": None,
    }


def test_describe_shows_nested_columns_as_a_tree(hoodlet, table):
    text = hoodlet.run("describe", unzip("v6_cow_nonpartitioned", table), "--output", "table").stdout
    tree = [(len(line) - len(line.lstrip()), *line.split()) for line in text.split("Columns\n")[1].splitlines()]
    assert (2, "decimalField", "decimal(10,5)") in tree
    assert (2, "mapField", "map<string,struct>") in tree
    assert tree[-3:] == [(4, "child_struct", "struct"), (6, "child_field1", "double"), (6, "child_field2", "boolean")]


@pytest.mark.parametrize(
    ("extra", "offsets"),
    [
        ({"deltastreamer.checkpoint.key": "trips,0:15,1:17"}, "trips,0:15,1:17"),
        ({"deltastreamer.checkpoint.key": "trips,0:1", "streamer.checkpoint.key.v2": "trips,0:2"}, "trips,0:2"),
        ({"deltastreamer.checkpoint.key": "1705311000000"}, None),
        (
            {
                "deltastreamer.checkpoint.key": "a,0:1",
                "hoodlet.kafka.offsets": '{"a":{"offsets":{"0":1}},"b":{"offsets":{"0":2,"1":3}}}',
            },
            "a,0:1 b,0:2,1:3",
        ),
    ],
)
def test_describe_shows_the_kafka_offsets_of_the_last_commit_that_has_any(hoodlet, table, extra, offsets):
    file = min(unzip("v6_cow_trips", table).glob(".hoodie/[0-9]*.commit"))
    commit = json.loads(file.read_text())
    commit["extraMetadata"] |= extra
    file.write_text(json.dumps(commit))
    assert hoodlet.jsonl("describe", table)[0]["kafka_offsets"] == offsets


def test_text_from_a_table_cannot_drive_the_terminal(hoodlet, table):
    with (unzip("v6_cow_trips", table) / ".hoodie/hoodie.properties").open("a") as file:
        print(r"hoodie.table.precombine.field=a\u001b[2J", file=file)
    assert r"Ordered by a\x1b[2J" in page(hoodlet, "describe", table)


def test_timeline_lists_every_state_with_what_was_written(hoodlet, table):
    entries = hoodlet.timeline(unzip("v9_mor_pending_compaction", table))
    assert [entry["instant"] for entry in entries] == sorted({path.name[:17] for path in table.glob(".hoodie/*/2*")})
    (pending,) = [entry for entry in entries if entry["completed"] is None]
    assert (pending["action"], pending["state"], pending["rows"]) == ("compaction", "requested", None)
    for entry in entries:
        if entry is not pending:
            files = data_files(table, f"*{entry['instant']}*")
            assert (table / f".hoodie/timeline/{entry['instant']}_{entry['completed']}.deltacommit").exists()
            assert (entry["files"], entry["bytes"]) == (len(files), sum(path.stat().st_size for path in files))
    assert entries[0]["rows"] == entries[0]["inserts"] == len(hoodlet.read(table, "--as-of", entries[0]["instant"]))
    assert f"{pending['instant']} compaction requested" in page(hoodlet, "timeline", table)


@pytest.mark.parametrize(("name", "archived"), [("v6_cow_archived_cleaned", 10), ("v9_mor_archived_cleaned", 12)])
def test_all_adds_the_archived_instants(hoodlet, table, name, archived):
    active = hoodlet.timeline(unzip(name, table))
    everything = hoodlet.timeline(table, "--all")
    assert [entry["archived"] for entry in everything] == [True] * archived + [False] * len(active)
    assert everything[archived:] == active
    assert all(entry["instant"] < entry["completed"] for entry in everything[:archived])

    (first,) = hoodlet.timeline(table, everything[0]["instant"])
    assert json.loads(first.pop("metadata"))["operationType"] == "UPSERT"
    assert first == everything[0]
    assert first["inserts"] == 8


def test_one_instant_shows_its_plan_while_it_is_pending(hoodlet, table):
    unzip("v6_mor_pending_compaction", table)
    lines = page(hoodlet, "timeline", table, "20261225191837148")
    assert lines[0] == "compaction 20261225191837148, requested"
    assert [step["partitionPath"] for step in json.loads("".join(lines[1:]))["operations"]] == ["east", "west"]
    assert "no instant 2026" in hoodlet.run("timeline", table, "2026", status=1).stderr
    assert "not an instant" in hoodlet.run("timeline", table, "latest", status=2).stderr


def test_files_lists_the_newest_slices_now_or_earlier(hoodlet, table):
    first = hoodlet.commits(unzip("v6_mor_pending_compaction", table))[0]
    groups = hoodlet.jsonl("files", table)
    assert [(group["partition"], group["pending"]) for group in groups] == [
        ("east", "compaction"),
        ("west", "compaction"),
    ]
    for group in groups:
        assert group["base_bytes"] == (table / group["partition"] / group["base_file"]).stat().st_size
        assert group["log_files"] == len(data_files(table, f".{group['file_id']}*"))
    assert [group["base_instant"] for group in hoodlet.jsonl("files", table, "--as-of", first)] == [first, first]
    assert page(hoodlet, "files", table)[-1] == "under 64.0 KiB 2 " + "#" * 40


def test_files_lists_the_blocks_of_a_group_or_of_one_log(hoodlet, table):
    (group,) = hoodlet.jsonl("files", unzip("v6_mor_nonpartitioned_rollback", table))
    blocks = hoodlet.jsonl("files", table, group["file_id"])
    assert [(block["type"], block["committed"], block["records"], block["replaces"]) for block in blocks] == [
        ("parquet", False, 1, None),
        ("rollback", None, None, blocks[0]["instant"]),
        ("parquet", True, 1, None),
    ]
    assert sum(block["bytes"] for block in blocks) == group["log_bytes"]
    for spelling in (blocks[1]["file"], table / blocks[1]["file"]):
        assert hoodlet.jsonl("files", table, spelling) == [blocks[1]]
    assert "'other' is neither" in hoodlet.run("files", table, "other", status=1).stderr


def test_an_empty_table_has_nothing_to_list(hoodlet, table):
    unzip("v8_cow_empty", table)
    assert hoodlet.timeline(table, "--all") == []
    assert page(hoodlet, "files", table) == ["No files."]
    assert "Last commit none yet" in page(hoodlet, "describe", table)
