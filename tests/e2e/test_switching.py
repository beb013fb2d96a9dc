"""Taking over from Spark, on checkpoint folders and metadata tables that the tests lay out as Spark does."""

import json
import shutil

import pytest

from harness.metadata_table import COLUMN_STATS, ENABLE, folder_of, indexes
from harness.steps import kill_at_each_step
from harness.streaming import TABLE_FLAGS, Stream, numbered, rows
from harness.table_files import fingerprint

DROP = "--drop-metadata-indexes"
FOLDER = ("--from-spark-checkpoint", "checkpoint")
PASTED = ("-o", "checkpointLocation=checkpoint")
OFFSET_KEYS = ("hoodlet.kafka.offsets", "deltastreamer.checkpoint.key", "streamer.checkpoint.key.v2")


def add_foreign_index(table, name="bloom_filters"):
    (folder_of(table) / name).mkdir(parents=True)
    (folder_of(table) / name / "0.hfile").write_text("x")
    announced = ",".join(sorted(indexes(table) | {name}))
    with (table / ".hoodie/hoodie.properties").open("a") as file:
        print(f"hoodie.table.metadata.partitions={announced}", file=file)


def write_as_spark(hoodlet, table, batch, note=None):
    """A commit without offsets. `note` is what the streaming sink says of its batch; `foreachBatch` says nothing."""
    hoodlet.write(table, batch, *TABLE_FLAGS, "--op", "insert", "--table-version", 6)
    path = max(table.glob(".hoodie/[0-9]*.commit"))
    commit = json.loads(path.read_text())
    extra = {key: value for key, value in commit["extraMetadata"].items() if key not in OFFSET_KEYS}
    commit["extraMetadata"] = extra | ({"_hudi_streaming_sink_checkpoint": json.dumps(note)} if note else {})
    path.write_text(json.dumps(commit))


def sink(batch_id):
    return {"default_single_writer": str(batch_id)}


def checkpoint_files(topic, ends, committed, start=0):
    files = {"metadata": '{"id":"1"}', "sources/0/0": f'\0v1\n{{"{topic}":{{"0":{start}}}}}'}
    files |= {f"offsets/{n}": f'v1\n{{"conf":{{}}}}\n{{"{topic}":{{"0":{end}}}}}' for n, end in enumerate(ends)}
    files |= {f"commits/{n}": 'v1\n{"nextBatchWatermarkMs":0}' for n in range(committed)}
    return files | {"offsets/.0.crc": "crc", f"offsets/.{len(ends)}.5f3e.tmp": "v1"}


@pytest.fixture
def lay_out(tmp_path):
    def write(files):
        shutil.rmtree(tmp_path / "checkpoint", ignore_errors=True)
        for name, text in files.items():
            path = tmp_path / "checkpoint" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    return write


@pytest.fixture
def inserts(kafka, topic, stream_of):
    """An upsert would hide a message that is read twice."""
    kafka.produce(topic, numbered("k", 12))
    return stream_of("--topic", topic, "--op", "insert")


@pytest.mark.parametrize(
    "command",
    [
        ["write", "TABLE", "more.jsonl"],
        ["sql", "-t", "t=TABLE", "delete from t where id = 'b'"],
        *([name, "TABLE"] for name in ("compact", "clean", "archive", "cluster")),
        *([name, "TABLE", "INSTANT"] for name in ("savepoint", "rollback", "restore")),
    ],
    ids=lambda command: command[0],
)
def test_a_foreign_index_is_refused_by_name_or_dropped_alone(hoodlet, table, tmp_path, command):
    hoodlet.write(table, rows("a/1/x"), *TABLE_FLAGS, *COLUMN_STATS)
    hoodlet.write(table, rows("b/1/x"))
    (tmp_path / "more.jsonl").write_text(json.dumps(rows("b/2/y")[0]))
    instant = hoodlet.commits(table)[-1]
    if command[0] == "restore":
        hoodlet.run("savepoint", table, instant)
    command = [word.replace("TABLE", str(table)).replace("INSTANT", instant) for word in command]
    add_foreign_index(table, "secondary_index_by_v")
    before = fingerprint(table)

    error = hoodlet.run(*command, status=1).stderr
    assert "partitions=column_stats,files,secondary_index_by_v), Hoodlet cannot keep secondary_index_by_v." in error
    assert DROP in error
    assert fingerprint(table) == before

    hoodlet.run(*command, DROP)
    assert indexes(table) == {path.name for path in folder_of(table).glob("[a-z]*")} == {"column_stats", "files"}
    assert hoodlet.read(table, *ENABLE)[0] == rows("a/1/x")[0]


def test_a_run_that_is_refused_or_dry_drops_nothing(hoodlet, table, inserts):
    write_as_spark(hoodlet, table, numbered("k", 2), sink(0))
    add_foreign_index(table)
    before = fingerprint(table)
    assert "--from-spark-checkpoint" in inserts.fail(DROP, status=2)
    assert "key" in inserts.fail(DROP, "--key", "v", status=2)
    inserts.catch_up(DROP, "--reset-offsets", "--dry-run")
    hoodlet.run("clean", table, DROP, "--dry-run")
    assert fingerprint(table) == before

    (table / ".hoodie/20200101000000000.indexing.requested").touch()
    assert "indexer" in hoodlet.run("clean", table, DROP, status=1).stderr
    assert indexes(table) == {"bloom_filters"}


def test_a_merge_rule_that_the_table_does_not_record_is_the_jobs_or_the_default(hoodlet, table):
    hoodlet.write(table, rows("a/5/x"), *TABLE_FLAGS, "--table-version", 5)
    path = table / ".hoodie/hoodie.properties"
    path.write_text("".join(line for line in path.read_text().splitlines(keepends=True) if "payload" not in line))

    assert "later write wins, as by default" in hoodlet.write(table, rows("a/4/y")).stderr
    assert hoodlet.read(table) == rows("a/4/y")

    payload = "hoodie.datasource.write.payload.class=org.apache.hudi.common.model.DefaultHoodieRecordPayload"
    assert "the options decide" in hoodlet.write(table, rows("a/3/z"), "-o", payload).stderr
    assert "does not record" not in hoodlet.write(table, rows("a/2/z")).stderr
    assert hoodlet.read(table) == rows("a/4/y")
    assert "hoodie.compaction.payload.class" not in path.read_text()
    assert "--merge" in hoodlet.run("write", table, "-", "--merge", "commit-time", status=2).stderr


def test_a_killed_drop_leaves_nothing_that_java_would_trust(hoodlet, killer, table):
    hoodlet.write(table, rows("a/1/x"), *TABLE_FLAGS, *ENABLE)
    add_foreign_index(table)
    whole = set(fingerprint(folder_of(table)))
    drop = ("clean", table, DROP, "-o", "hoodie.metadata.enable=false")
    partial_states = 0
    for _ in kill_at_each_step(hoodlet, killer, table, *drop):
        left = set(fingerprint(folder_of(table)))
        if left and left != whole:
            partial_states += 1
            assert not indexes(table)
            assert not (folder_of(table) / ".hoodie/hoodie.properties").exists()
        hoodlet.run(*drop)
        assert not indexes(table)
        assert not fingerprint(folder_of(table))
    assert partial_states


@pytest.mark.parametrize(
    ("note", "committed", "written", "flags"),
    [
        pytest.param(sink(10), 11, 11, FOLDER, id="stopped"),
        pytest.param(sink(10), 10, 11, PASTED, id="killed after Hudi's commit"),
        pytest.param(sink(9), 10, 10, FOLDER, id="killed before it"),
        pytest.param({"10": "local-17-6f34"}, 10, 11, FOLDER, id="Hudi 0.12"),
        pytest.param(None, 11, 11, PASTED, id="foreachBatch"),
        pytest.param(None, 10, 10, FOLDER, id="foreachBatch, killed"),
    ],
)
def test_a_stream_goes_on_where_spark_stopped(
    hoodlet, kafka, topic, table, inserts, lay_out, note, committed, written, flags
):
    write_as_spark(hoodlet, table, numbered("k", written), note)
    lay_out(checkpoint_files(topic, range(1, 12), committed))
    inserts.catch_up(*flags)
    assert inserts.rows() == numbered("k", 12)

    kafka.produce(topic, numbered("k", 1, start=12))
    inserts.catch_up(*flags)
    assert inserts.rows() == numbered("k", 13)


def test_a_job_that_died_in_its_first_batch_gives_its_starting_offsets(topic, inserts, lay_out):
    lay_out(checkpoint_files(topic, [7], committed=0, start=4))
    inserts.catch_up(*FOLDER)
    assert inserts.rows() == numbered("k", 8, start=4)


def test_the_folder_is_needed_only_once_even_if_the_topic_is_idle(hoodlet, topic, table, inserts, lay_out):
    write_as_spark(hoodlet, table, numbered("k", 12), sink(0))
    lay_out(checkpoint_files(topic, [12], committed=1))
    inserts.catch_up(*FOLDER)
    lay_out({})
    inserts.catch_up(*FOLDER)
    inserts.catch_up()
    assert inserts.rows() == numbered("k", 12)


def test_a_folder_that_does_not_fit_is_refused(hoodlet, topic, table, inserts, lay_out):
    good = checkpoint_files(topic, [1, 2, 3], committed=3)
    lay_out(good)
    assert "another table" in inserts.fail(*PASTED, status=2)
    assert not table.exists()

    write_as_spark(hoodlet, table, numbered("k", 3), sink(2))
    before = hoodlet.timeline(table)
    assert "only one of" in inserts.fail(*FOLDER, "--reset-offsets", status=2)
    for files, status, words in [
        ({}, 2, "does not exist"),
        (checkpoint_files("other", [1, 2, 3], committed=3), 2, "the topic other"),
        (checkpoint_files(topic, [1], committed=1), 2, "made anew"),
        (checkpoint_files(topic, range(1, 9), committed=8), 2, "another table"),
        (good | {"offsets/2": "v1\n{}"}, 1, "offsets/2: it is cut short"),
        (good | {"offsets/2": 'v1\n{}\n{"logOffset":3}'}, 1, "offsets/2"),
        (checkpoint_files(topic, [1, 2, -1], committed=3), 1, "the offset -1"),
    ]:
        lay_out(files)
        assert words in inserts.fail(*PASTED, status=status)
    assert hoodlet.timeline(table) == before


def test_only_a_pasted_folder_may_be_absent(inserts):
    assert "does not exist" in inserts.fail(*FOLDER, status=2)
    assert "not used" in inserts.catch_up("-o", "checkpointLocation=gs://bucket/job", "--dry-run").stderr
    inserts.catch_up("-o", "checkpointLocation=", "--dry-run")
    inserts.catch_up(*PASTED)
    assert inserts.rows() == numbered("k", 12)


@pytest.mark.parametrize("note", [sink(0), None], ids=["sink", "foreachBatch"])
def test_a_stream_is_handed_back_and_taken_over_again(hoodlet, topic, table, inserts, lay_out, note):
    inserts.catch_up("--table-version", 6, "--ending-offsets", json.dumps({topic: {"0": 4}}))
    assert json.loads(hoodlet.jsonl("describe", table)[0]["starting_offsets"]) == {topic: {"0": 4}}
    assert f'startingOffsets {{"{topic}":{{"0":4}}}}' in hoodlet.run("describe", table, "--output", "table").stdout

    write_as_spark(hoodlet, table, numbered("k", 3, start=4), note)
    if note:
        assert hoodlet.jsonl("describe", table)[0]["starting_offsets"] is None
        lay_out(checkpoint_files(topic, [2], committed=1))
        assert "before those that the table held" in inserts.fail(*FOLDER, status=2)
    lay_out(checkpoint_files(topic, [7], committed=1, start=4))
    inserts.catch_up(*FOLDER)
    assert inserts.rows() == numbered("k", 12)

    write_as_spark(hoodlet, table, rows("z/1/x"))
    inserts.catch_up(*FOLDER)
    assert inserts.rows() == numbered("k", 12) + rows("z/1/x")


def test_the_folder_and_the_metadata_table_may_be_on_s3(hoodlet, kafka, topic, s3):
    hoodlet.env = s3.env()
    table, folder = s3.new_table(), s3.new_table()
    kafka.produce(topic, numbered("k", 5))
    hoodlet.write(table, numbered("k", 2), *TABLE_FLAGS, *COLUMN_STATS)
    for name, text in checkpoint_files(topic, [2], committed=1).items():
        s3.put(f"{folder}/{name}", text.encode())
    stream = Stream(hoodlet, table, kafka.brokers, "--topic", topic, "--op", "insert")
    stream.catch_up("--from-spark-checkpoint", folder)
    stream.catch_up()
    assert hoodlet.read(table, *ENABLE) == numbered("k", 5)
