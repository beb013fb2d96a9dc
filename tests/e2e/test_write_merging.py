"""Which row stays when several have one key: ordering, deletes, partial updates, and keys that move."""

import pytest

from harness.rows import sorted_rows
from harness.streaming import TABLE_FLAGS, rows

FLAGGED = ("--schema", "id string, ts long, v string, _hoodie_is_deleted boolean", "--key", "id", "--order-by", "ts")
BUCKETS = ("--index", "bucket", "--buckets", 2)
both_types = pytest.mark.parametrize("table_type", ["cow", "mor"])


def messages(text):
    """As `rows`, and a value of - is a delete."""
    return [{**row, "_hoodie_is_deleted": True} if row["v"] == "-" else row for row in rows(text)]


def stored(hoodlet, table):
    return hoodlet.read(table, "--columns", "id,ts,v")


DELETES = messages("a/5/x a/8/- a/6/late b/5/x b/3/- c/5/x c/8/- c/9/back d/1/-")


@pytest.mark.parametrize("batching", ["one batch", "one each", "compacting"])
@pytest.mark.parametrize(
    "layout",
    [("--type", "cow"), ("--type", "mor"), ("--type", "mor", "--table-version", 6, *BUCKETS)],
    ids=["cow", "mor", "old buckets"],
)
def test_remembered_deletes_outrank_older_updates(hoodlet, table, layout, batching):
    first, *rest = [DELETES] if batching == "one batch" else [[message] for message in DELETES]
    hoodlet.write(table, first, *FLAGGED, *layout, "--remember-deletes", "7d")
    for batch in rest:
        hoodlet.write(table, batch)
        if batching == "compacting" and batch[0]["v"] == "-" and "mor" in layout:
            hoodlet.run("compact", table)
    assert stored(hoodlet, table) == rows("b/5/x c/9/back")


@both_types
def test_a_stream_remembers_deletes_from_batch_to_batch(hoodlet, kafka, topic, stream, table, table_type):
    kafka.produce(topic, DELETES)
    flags = ("--type", table_type, "--remember-deletes", "7d", "--compact-every", 1, "--max-offsets-per-trigger", 1)
    stream.catch_up(*FLAGGED, *flags)
    assert stored(hoodlet, table) == rows("b/5/x c/9/back")


def test_a_delete_that_is_not_remembered_lasts_until_it_is_merged(hoodlet, table):
    hoodlet.write(table, rows("a/5/x b/5/x"), *FLAGGED, "--type", "mor")
    hoodlet.write(table, messages("a/8/-"))
    hoodlet.write(table, rows("a/6/late"))
    assert stored(hoodlet, table) == rows("b/5/x")
    hoodlet.run("compact", table)
    hoodlet.write(table, rows("a/6/late"))
    assert stored(hoodlet, table) == rows("a/6/late b/5/x")


def test_older_deletes_do_not_undo_one_that_ignored_ordering(hoodlet, table):
    hoodlet.write(table, rows("a/9/x b/9/x"), *FLAGGED, "--type", "mor")
    hoodlet.write(table, [{"id": "a"}], "--op", "delete")
    hoodlet.write(table, messages("a/1/- a/2/-"))
    assert stored(hoodlet, table) == rows("b/9/x")


def test_a_delete_is_forgotten_after_its_period(hoodlet, table):
    hoodlet.write(table, messages("a/5/x a/8/- b/1/x"), *FLAGGED, "--remember-deletes", "1ms")
    hoodlet.write(table, rows("a/6/late"))
    assert stored(hoodlet, table) == rows("a/6/late b/1/x")


@pytest.mark.parametrize("layout", [(), ("--type", "mor", "--table-version", 6, *BUCKETS)], ids=["cow", "old buckets"])
def test_the_flag_deletes_even_if_the_schema_lacks_it(hoodlet, table, layout):
    hoodlet.write(table, rows("a/5/x b/5/x c/5/x"), *TABLE_FLAGS, *layout)
    kept = [{**row, "_hoodie_is_deleted": False} for row in rows("c/6/y") * 100]
    assert "warning" not in hoodlet.write(table, [*kept, *messages("a/8/- b/3/-")]).stderr
    assert hoodlet.read(table) == rows("b/5/x c/6/y")
    unclear = hoodlet.run("write", table, "-", stdin='{"id":"b","ts":9,"_hoodie_is_deleted":"soon"}', status=1)
    assert 'field _hoodie_is_deleted: "soon"' in unclear.stderr


def test_a_stream_heeds_a_flag_that_its_schema_lacks(kafka, topic, stream):
    kafka.produce(topic, messages("a/5/x b/5/x a/8/- b/3/-"))
    stream.catch_up("--max-offsets-per-trigger", 2)
    assert stream.rows() == rows("b/5/x")


@both_types
@pytest.mark.parametrize("index", ["global_simple", "global_bloom", "simple", "bloom"])
def test_a_key_moves_partition_only_under_a_global_index(hoodlet, table, table_type, index):
    is_global = index.startswith("global")
    for message in rows("a/1/north a/2/south a/4/east a/3/north"):
        result = hoodlet.write(
            table, [message], *TABLE_FLAGS, "--partition-by", "v", "--type", table_type, "--index", index
        )
    assert ("unique across the table" if is_global else "unique within each partition") in result.stderr
    if is_global:
        snapshots = [hoodlet.read(table, "--as-of", instant) for instant in hoodlet.commits(table)]
        assert snapshots == [[row] for row in rows("a/1/north a/2/south a/4/east a/4/east")]
    else:
        assert hoodlet.read(table) == rows("a/2/south a/3/north a/4/east")


@both_types
@pytest.mark.parametrize(
    ("flags", "announced", "expected"),
    [
        ((), "event-time merging: the greater ts wins", "a/9/new b/5/second"),
        (("--merge", "commit-time"), "commit-time merging: the later write wins", "a/1/old b/5/second"),
        (("-o", "hoodie.record.merge.mode=COMMIT_TIME_ORDERING"), "commit-time", "a/1/old b/5/second"),
        (
            ("-o", "hoodie.datasource.write.payload.class=org.apache.hudi.common.model.OverwriteWithLatestAvroPayload"),
            "commit-time",
            "a/1/old b/5/second",
        ),
    ],
    ids=["default", "flag", "mode", "payload"],
)
def test_the_merge_rule_is_named_and_remembered(hoodlet, table, table_type, flags, announced, expected):
    assert (
        announced in hoodlet.write(table, rows("a/9/new b/5/first"), *TABLE_FLAGS, "--type", table_type, *flags).stderr
    )
    assert announced in hoodlet.write(table, rows("a/1/old b/5/second")).stderr
    assert hoodlet.read(table) == rows(expected)


@both_types
def test_a_second_ordering_field_breaks_ties(hoodlet, table, table_type):
    hoodlet.write(table, rows("a/5/m b/5/m c/5/m"), *TABLE_FLAGS[:4], "--order-by", "ts,v", "--type", table_type)
    hoodlet.write(table, rows("a/5/z b/5/a c/6/a"))
    assert hoodlet.read(table) == rows("a/5/z b/5/m c/6/a")


@both_types
def test_partial_updates_fill_gaps_in_either_order_and_never_from_a_deleted_row(hoodlet, table, table_type):
    def row(key, ts, v=None, w=None, deleted=None):
        return {"id": key, "ts": ts, "v": v, "w": w, "_hoodie_is_deleted": deleted}

    flags = (*FLAGGED[2:], "--schema", f"{FLAGGED[1]}, w string", "--type", table_type, "--partial-updates")
    assert "partial updates" in hoodlet.write(table, [row(key, 5, "old") for key in "abc"], *flags).stderr
    hoodlet.write(table, [row("a", 6, w="new"), row("b", 4, "late", "late"), row("c", 6, deleted=True)])
    hoodlet.write(table, [row("c", 7, w="back")])
    assert hoodlet.read(table) == sorted_rows(
        [row("a", 6, "old", "new"), row("b", 5, "old", "late"), row("c", 7, w="back")]
    )


def test_the_first_line_names_every_rule_in_force(hoodlet, table):
    flags = ("--type", "mor", "--table-version", 8, "--partial-updates", "--remember-deletes", "1d")
    hoodlet.write(table, rows("a/1/x"), *TABLE_FLAGS, "--partition-by", "v", *flags)
    assert hoodlet.write(table, rows("a/2/x")).stderr.splitlines()[0] == (
        "events: merge-on-read, version 8; upsert by id, unique within each partition; "
        "event-time merging: the greater ts wins; partial updates; deletes are remembered"
    )
