"""Sync to a real Hive metastore, judged by what the metastore then holds."""

import shutil
from contextlib import closing

import pytest

from harness.metastore import Metastore, MetastoreError, TextMap
from harness.monitor import Monitor
from harness.thrift_gate import ThriftGate

SYNC = "hoodie.datasource.hive_sync."
NULL = "__HIVE_DEFAULT_PARTITION__"
BY_DAY = ("--key", "id", "--partition-by", "day")
PATIENT = ("--hive-timeout", "2m")
ALTER = "alter_table_with_environment_context"


def on(*days):
    return [{"id": f"k{number}", "day": day} for number, day in enumerate(days)]


def as_is(*folders):
    return {folder: folder for folder in folders}


def keys(**settings):
    return [part for key, value in settings.items() for part in ("-o", f"{SYNC}{key}={value}")]


@pytest.fixture
def to_hive(metastore, database):
    return ("--hive-sync", f"{metastore.uri}/{database}")


@pytest.fixture
def gate(metastore):
    with closing(ThriftGate(metastore.port)) as gate:
        yield gate


def test_a_table_remembers_its_metastore_and_keeps_it_current(hoodlet, table, metastore, database, to_hive):
    hoodlet.write(table, on("a", "b"), *BY_DAY, *to_hive)
    assert metastore.tables(database) == ["events"]
    assert metastore.table(database, "events")[12] == "EXTERNAL_TABLE"
    assert metastore.folders(database, "events") == as_is("a", "b")

    hoodlet.write(table, [{"id": "x", "day": "c", "Note": "new"}], "--evolve")
    assert metastore.columns(database, "events") == {"id": "string", "note": "string"}
    assert [each[6][1][-1][1] for each in metastore.partitions(database, "events")] == ["note"] * 3

    hoodlet.run("sql", "-t", f"t={table}", "INSERT INTO t (id, day) VALUES ('y', 'd')")
    assert metastore.folders(database, "events") == as_is("a", "b", "c", "d")
    assert metastore.table(database, "events")[9]["last_commit_time_sync"] == hoodlet.commits(table)[-1]
    assert hoodlet.run("sync", table).stdout == f"{database}.events: up to date\n"


def test_a_widened_column_changes_its_type(hoodlet, table, metastore, database, to_hive):
    hoodlet.write(
        table, [{"id": "k", "day": "a", "n": 1}], "--schema", "id string, day string, n int", *BY_DAY, *to_hive
    )
    hoodlet.write(table, [{"id": "k", "day": "a", "n": 2}], "--schema", "id string, day string, n long", "--evolve")
    assert metastore.columns(database, "events") == {"id": "string", "n": "bigint"}


def test_partitions_that_go_are_dropped_and_may_return(hoodlet, table, metastore, database, to_hive):
    odd = "it's 50% a=b:c; 华东"
    hoodlet.write(table, on("a", "b", odd), *BY_DAY, *to_hive)
    hoodlet.write(table, on(odd, "b"), "--op", "delete_partition")
    assert metastore.folders(database, "events") == as_is("a")
    hoodlet.write(table, on("b"))
    hoodlet.write(table, on("a"), "--op", "insert_overwrite")
    assert metastore.folders(database, "events") == as_is("a", "b")
    hoodlet.write(table, on("c"), "--op", "insert_overwrite_table")
    assert metastore.folders(database, "events") == as_is("c")
    hoodlet.write(table, on("d"), "--mode", "overwrite")
    assert metastore.folders(database, "events") == as_is("d")


def test_sync_by_hand_mends_partitions_but_spares_what_others_added(
    hoodlet, table, tmp_path, metastore, database, to_hive
):
    hoodlet.write(table, on("a", "b", "c"), *BY_DAY)
    assert hoodlet.run("sync", table, *to_hive).stdout == f"{database}.events: created, 3 partitions added\n"
    model = metastore.partitions(database, "events")[0]
    for value in "ac":
        metastore.call("drop_partition", database, "events", [value], False)
    for value, location in [("gone", table / "gone"), ("theirs", tmp_path / "events2"), ("renamed", table / "c")]:
        storage = {number: model[6][number] for number in (1, 3, 4, 7)} | {2: f"file:{location}"}
        metastore.call("add_partition", {1: [value], 2: database, 3: "events", 6: storage})
    stored = metastore.table(database, "events")
    stored[9]["owner.team"] = "billing"
    stored[7][1][-1][3] = "the key"
    del stored[7][11]
    metastore.call("alter_table", database, "events", stored)

    report = hoodlet.run("sync", table, *to_hive).stdout
    assert report == f"{database}.events: 1 partition added, 1 partition dropped\n"
    assert metastore.folders(database, "events") == as_is("a", "b") | {
        "renamed": "c",
        "theirs": f"file:{tmp_path}/events2",
    }
    hoodlet.write(table, [{"id": "x", "day": "a", "note": "new"}], "--evolve", *to_hive)
    stored = metastore.table(database, "events")
    assert stored[9]["owner.team"] == "billing"
    assert [(column[1], column[3]) for column in stored[7][1][5:]] == [("id", "the key"), ("note", "")]


def test_a_sync_whose_last_commit_has_left_the_timeline_compares_everything(
    hoodlet, table, metastore, database, to_hive
):
    short = (
        "-o",
        "hoodie.cleaner.commits.retained=1",
        "-o",
        "hoodie.keep.min.commits=2",
        "-o",
        "hoodie.keep.max.commits=3",
    )
    hoodlet.write(table, on("a"), *BY_DAY, *to_hive, *short)
    (synced,) = hoodlet.commits(table)
    for day in "bcdef":
        hoodlet.write(table, on(day), *keys(enable="false"))
    assert synced not in hoodlet.commits(table)
    hoodlet.write(table, on("g"))
    assert metastore.folders(database, "events") == as_is(*"abcdefg")

    kept = hoodlet.commits(table)[-1]
    hoodlet.run("savepoint", table, kept)
    hoodlet.write(table, on("undone"))
    hoodlet.run("restore", table, kept)
    hoodlet.write(table, on("h"))
    assert metastore.folders(database, "events") == as_is(*"abcdefgh")


def test_dropping_the_entry_deletes_no_file(hoodlet, table, metastore, database, to_hive):
    hoodlet.write(table, on("a"), *BY_DAY, *to_hive, *keys(table_properties="EXTERNAL=FALSE"))
    metastore.call("drop_table", database, "events", True)
    assert hoodlet.read(table) == on("a")
    hoodlet.write(table, on("b"))
    assert metastore.folders(database, "events") == as_is("a", "b")


def test_an_unpartitioned_table_keeps_no_size_that_would_go_stale(hoodlet, tmp_path, metastore, database, to_hive):
    hoodlet.write(tmp_path / "My-Events", on("a"), *to_hive)
    stored = metastore.table(database, "my_events")
    assert stored[8] == []
    assert stored[9].keys() & {"totalSize", "numFiles", "last_commit_time_sync"} == {"last_commit_time_sync"}


MARCH_1 = 1709283600000
DAILY = ("--partition-by", "ts", "--partition-format", "yyyy/MM/dd")


@pytest.mark.parametrize(
    ("flags", "partition_keys", "folders"),
    [
        (("--partition-by", "n,day"), {"n": "bigint", "day": "string"}, {"1|a": "1/a", f"2|{NULL}": f"2/{NULL}"}),
        (("--partition-by", "path", "--hive-style"), {"path": "string"}, {"x/y=z": "path=x/y=z"}),
        (
            ("--partition-by", "path", "--url-encode", "-o", "hoodie.meta.sync.decode_partition=true"),
            {"path": "string"},
            {"x/y=z": "x%2Fy%3Dz"},
        ),
        (DAILY, {"ts": "string"}, {"2024-03-01": "2024/03/01"}),
        (
            (*DAILY, *keys(partition_fields="y,m,d")),
            dict.fromkeys("ymd", "string"),
            {"2024|03|01": "2024/03/01"},
        ),
        (
            (
                *("--partition-by", "ts", "--partition-format", "yyyy/MM/dd/HH"),
                *keys(
                    partition_fields="hour",
                    partition_extractor_class="org.apache.hudi.hive.SlashEncodedHourPartitionValueExtractor",
                ),
            ),
            {"hour": "string"},
            {"2024-03-01-09": "2024/03/01/09"},
        ),
    ],
    ids=["two-fields", "hive-style", "decoded", "time", "time-as-three-keys", "hour-extractor"],
)
def test_folders_become_partition_values(hoodlet, table, metastore, database, to_hive, flags, partition_keys, folders):
    rows = [{"n": n, "day": day, "path": "x/y=z", "ts": MARCH_1} for n, day in [(1, "a"), (2, None)]]
    hoodlet.write(table, rows, *flags, *to_hive)
    assert {key[1]: key[2] for key in metastore.table(database, "events")[8]} == partition_keys
    assert metastore.folders(database, "events") == folders
    assert hoodlet.run("sync", table).stdout.endswith("up to date\n")


def test_a_folder_without_values_of_its_own_is_named_and_holds_no_other_back(
    hoodlet, table, metastore, database, to_hive
):
    written = hoodlet.write(table, on("a-b", "a/b", "c"), *BY_DAY, *to_hive)
    assert "1 partition is left out: the folder 'a/b' would be the partition day=a-b" in written.stderr
    assert metastore.folders(database, "events") == as_is("a-b", "c")
    assert "the folder 'a/b'" in hoodlet.run("sync", table, status=1).stderr


@pytest.mark.parametrize(
    ("settings", "views"),
    [
        ({}, {"t": False, "t_ro": True, "t_rt": False}),
        ({"skip_ro_suffix": "true"}, {"t": True, "t_rt": False}),
        ({"table.strategy": "RO"}, {"t": True}),
    ],
)
def test_the_keys_of_a_spark_job_choose_the_views(hoodlet, table, metastore, database, settings, views):
    job = {"enable": "true", "mode": "hms", "metastore.uris": metastore.uri, "database": database, "table": "T"}
    hoodlet.write(table, on("a"), *BY_DAY, "--type", "mor", *keys(**job, **settings, password="hunter2"))
    assert {
        name: metastore.table(database, name)[7][7][3]["hoodie.query.as.ro.table"] == "true"
        for name in metastore.tables(database)
    } == views
    assert "hunter2" not in (table / ".hoodie/hoodie.properties").read_text()


def test_sync_can_be_turned_off_for_a_run_or_for_good(hoodlet, table, metastore, database, to_hive):
    hoodlet.write(table, on("a"), *BY_DAY, *to_hive)
    hoodlet.write(table, on("b"), *keys(enable="false"))
    assert metastore.folders(database, "events") == as_is("a")
    hoodlet.write(table, on("c"))
    hoodlet.write(table, on("d"), "--hive-sync", "off")
    hoodlet.write(table, on("e"))
    assert metastore.folders(database, "events") == as_is("a", "b", "c")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (keys(enable="true", jdbcurl="jdbc:hive2://127.0.0.1:1/;password=hunter2"), "in jdbc mode"),
        (keys(enable="true", mode="hiveql"), "in hiveql mode"),
        (keys(enable="true"), "no metastore is named"),
        (("--hive-sync", "jdbc:hive2://127.0.0.1:1/;password=hunter2"), "HiveServer2"),
        (("--hive-sync", "thrift://me:hunter2@127.0.0.1:1"), "must be thrift://HOST:PORT"),
        (("--hive-sync", "thrift://127.0.0.1:1/my-lake"), "'my-lake' cannot name a Hive database"),
        (keys(partition_extractor_class="com.example.Mine"), "must be one of"),
        (keys(table_properties="no pair"), "is not KEY=VALUE"),
    ],
)
def test_a_setting_that_cannot_work_stops_the_run_before_it_writes(hoodlet, table, flags, message):
    error = hoodlet.run("write", table, "-", *flags, stdin='{"id": "a"}', status=2).stderr
    assert message in error
    assert "hunter2" not in error
    assert not table.exists()


def test_another_table_of_the_same_name_is_left_alone(hoodlet, table, tmp_path, metastore, database, to_hive):
    hoodlet.write(table, on("a"), *BY_DAY, *to_hive)
    plain = {1: [{1: "x", 2: "int"}], 2: f"file:{table}", 3: "org.apache.hadoop.mapred.TextInputFormat", 7: {}}
    metastore.call("create_table", {1: "plain", 2: database, 7: plain, 9: TextMap(EXTERNAL="TRUE")})
    before = [metastore.table(database, name) for name in ("events", "plain")]
    shutil.copytree(table, tmp_path / "events-copy")

    assert f"it is another table, at file:{table}" in hoodlet.write(tmp_path / "events-copy", on("b")).stderr
    mor = ("--type", "mor", "--hive-table", "events")
    assert "it is another table" in hoodlet.write(tmp_path / "other", on("b"), *BY_DAY, *mor, *to_hive).stderr
    assert "is not a Hudi table" in hoodlet.run("sync", table, "--hive-table", "plain", status=1).stderr
    assert "partitioned by (day), not (dt)" in hoodlet.run("sync", table, *keys(partition_fields="dt"), status=1).stderr
    assert [metastore.table(database, name) for name in metastore.tables(database)] == before
    assert metastore.folders(database, "events") == as_is("a")


def test_a_database_is_not_made_if_that_is_forbidden(hoodlet, table, metastore, database, to_hive):
    hoodlet.write(table, on("a"))
    error = hoodlet.run("sync", table, *to_hive, *keys(auto_create_database="false"), status=1).stderr
    assert f"there is no database {database}" in error
    with pytest.raises(MetastoreError):
        metastore.call("get_database", database)


def test_columns_that_hive_refuses_hold_neither_partitions_nor_spark_back(hoodlet, table, metastore, database, to_hive):
    hoodlet.write(table, [{"id": "k", "day": "a", "s": {"x": 1}}], *BY_DAY, *to_hive)
    written = hoodlet.write(table, [{"id": "k", "day": "b", "s": {"x": 1, "extra": 2}}], "--evolve")
    assert "its columns are out of date" in written.stderr
    assert metastore.folders(database, "events") == as_is("a", "b")
    assert '"extra"' in metastore.table(database, "events")[9]["spark.sql.sources.schema.part.0"]


def test_ingestion_outlives_the_metastore_which_catches_up_with_no_new_message(
    hoodlet, table, kafka, topic, metastore, database, gate
):
    def is_current(name, days, columns):
        try:
            return metastore.folders(database, name) == as_is(*days) and [*metastore.columns(database, name)] == columns
        except MetastoreError:
            return False

    gate.open()
    kafka.produce(topic, [{"id": "a", "day": "2024-03-01"}])
    source = ("--brokers", kafka.brokers, "--topic", topic, "--trigger", "100ms", "--evolve")
    sync = ("--hive-sync", f"{gate.uri}/{database}", "--metrics", 0)
    running = hoodlet.spawn("ingest", table, *source, *BY_DAY, "--type", "mor", *sync)
    monitor = Monitor(running)
    running.wait_for_log(f"registered {database}.events in")

    gate.close()
    kafka.produce(topic, [{"id": "b", "day": "2024-03-02", "note": "late"}, {"id": "c", "day": None}])
    running.wait_for_log(f"warning: syncing to the Hive metastore {gate.uri}: Connection refused")
    running.wait_until(lambda: len(hoodlet.read(table)) == 3, "all rows")
    assert is_current("events_rt", ["2024-03-01"], ["id"])
    assert "the Hive metastore has been behind" in monitor.wait_for_state("degraded")["reason"]
    metrics = monitor.metrics()
    assert min(metrics[f"catalog_{name}"] for name in ("lag_commits", "lag_seconds", "failures_total")) > 0

    gate.open()
    running.wait_for_log("has caught up")
    monitor.wait_for({"catalog_lag_commits": 0, "catalog_lag_seconds": 0})
    for name in ("events_ro", "events_rt", "events"):
        assert is_current(name, ["2024-03-01", "2024-03-02", NULL], ["id", "note"])
    assert running.terminate() == 0
    assert running.log.count("warning: syncing") == 1


def test_a_metastore_that_hangs_holds_up_neither_commits_nor_a_stop(kafka, topic, stream, database, gate):
    gate.hangs_at = "get_table_req"
    gate.open()
    running = stream.start("--hive-sync", f"{gate.uri}/{database}", "--hive-timeout", "1h")
    for count in (1, 2, 3):
        kafka.produce(topic, [{"id": f"k{count}", "ts": 1, "v": "x"}])
        stream.wait_for_checkpoint(running, {topic: [count]})
        running.wait_until(lambda: gate.hangs_at in gate.calls, "the call that hangs")
    assert running.terminate() == 0
    assert gate.calls == ["set_ugi", "get_table_req"]
    assert f"warning: syncing to the Hive metastore {gate.uri}" in running.log


def test_a_write_succeeds_without_its_metastore_but_a_sync_does_not(hoodlet, table, metastore, database, gate):
    written = hoodlet.write(table, on("a"), *BY_DAY, "--hive-sync", f"{gate.uri}/{database}")
    assert written.stderr.count(f"warning: syncing to the Hive metastore {gate.uri}") == 1
    assert "Connection refused" in hoodlet.run("sync", table, status=75).stderr
    gate.hangs_at = "set_ugi"
    gate.open()
    assert "no answer within 0.1 s" in hoodlet.run("sync", table, "--hive-timeout", "100ms", status=75).stderr
    gate.close()
    hoodlet.run("sync", table, "--hive-sync", f"{gate.uri},{metastore.uri}")
    assert metastore.folders(database, "events") == as_is("a")


def test_a_sync_that_was_cut_short_is_done_again(hoodlet, table, metastore, database, gate):
    gate.open()
    hoodlet.write(table, on("a"), *BY_DAY, "--hive-sync", f"{gate.uri}/{database}")
    hoodlet.write(table, on("b"), *keys(enable="false"))
    gate.hangs_at = "add_partitions_req"
    syncing = hoodlet.spawn("sync", table)
    syncing.wait_until(lambda: gate.calls.count(gate.hangs_at) == 2, "the call that hangs")
    syncing.kill()
    gate.hangs_at = None
    hoodlet.write(table, on("c"))
    assert metastore.folders(database, "events") == as_is("a", "b", "c")


def test_a_metastore_without_the_newer_call_is_asked_the_older_way(hoodlet, table, metastore, database, gate):
    gate.unknown_method = "get_table_req"
    gate.open()
    hoodlet.write(table, on("a"), *BY_DAY, "--hive-sync", f"{gate.uri}/{database}")
    assert "get_table" in gate.calls
    assert metastore.folders(database, "events") == as_is("a")


@pytest.mark.parametrize("many", [60, pytest.param(2000, marks=pytest.mark.soak)])
def test_the_cost_of_a_commit_does_not_grow_with_the_table(hoodlet, table, metastore, database, gate, many):
    def cost_of_commit(day):
        gate.calls, gate.sent = [], 0
        hoodlet.write(table, on(day))
        return [*gate.calls], gate.sent

    gate.open()
    hoodlet.write(table, on("a"), *BY_DAY, "--max-new-partitions", many, "--hive-sync", f"{gate.uri}/{database}")
    while_small = cost_of_commit("b")
    hoodlet.write(table, on(*(f"day{number}" for number in range(many))))
    assert cost_of_commit("c") == while_small
    assert while_small[0] == ["set_ugi", "get_table_req", "add_partitions_req", "get_table_req", ALTER]
    assert len(metastore.partitions(database, "events")) == many + 3


@pytest.mark.soak
def test_remote_tables_get_locations_that_hadoop_opens(hoodlet, tmp_path, s3, hdfs):
    """The metastore measures each new partition's folder, through the same file systems as Spark."""
    settings = {key.removeprefix("spark.hadoop."): str(value) for key, value in s3.spark_settings().items()}
    with closing(Metastore(tmp_path, settings)) as metastore:
        metastore.wait()
        for database, store in {"s3": s3, "hdfs": hdfs}.items():
            hoodlet.env = store.env()
            location = store.new_table()
            typed = location.replace("s3a://", "s3://")
            hoodlet.write(typed, on("a", "new town"), *BY_DAY, "--hive-sync", f"{metastore.uri}/{database}", *PATIENT)
            hoodlet.write(location, on("b"))
            assert hoodlet.run("sync", typed).stdout == f"{database}.events: up to date\n"
            assert metastore.table(database, "events")[7][2] == location
            assert metastore.folders(database, "events") == as_is("a", "b", "new town")
            assert [each[7]["numFiles"] for each in metastore.partitions(database, "events")] == ["1"] * 3


def test_printed_statements_quote_users_text(hoodlet, table):
    hoodlet.write(table, on("x'); DROP TABLE t; --${a}\\"), *BY_DAY)
    ddl = hoodlet.run("sync", table, "--print", "--hive-database", "Lake", *keys(enable="true", mode="jdbc")).stdout
    assert ddl.startswith(
        "CREATE DATABASE IF NOT EXISTS `lake`;\n\nCREATE EXTERNAL TABLE IF NOT EXISTS `lake`.`events`"
    )
    assert r"PARTITION (`day`='x\')\073 DROP TABLE t\073 --\044{a}\\')" in ddl
    assert ddl.count(";") == 3
