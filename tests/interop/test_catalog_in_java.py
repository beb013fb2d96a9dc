"""Our sync beside Java's in one real metastore, and Spark reading by name."""

import json
from contextlib import closing

import pytest

from harness import every_type
from harness.model import History
from harness.rows import META_COLUMNS, sorted_rows
from harness.spark import TINY_JOBS, Spark, as_text

SYNC = "hoodie.datasource.hive_sync."
SCHEMA = "spark.sql.sources.schema."
# The server's own, and the releases of Java's Hudi and Spark.
NOT_COMPARED = {"transient_lastDdlTime", "numFiles", "totalSize", "hudi_writer_version", "spark.sql.create.version"}


@pytest.fixture(scope="module", params=["1.2.0", pytest.param("0.15.0", marks=pytest.mark.soak)])
def spark(request, metastore, tmp_path_factory):
    """Its catalog is the metastore, which no session can change once it has started."""
    folder = tmp_path_factory.mktemp("spark-hive-")
    with closing(Spark(request.param, folder, {**TINY_JOBS, **metastore.spark_settings(folder)})) as session:
        yield session


@pytest.fixture
def version(spark):
    return ("--table-version", 9 if spark.release == "1.2.0" else 6)


@pytest.fixture
def java_sync(spark, metastore, table):
    def sync(database, settings):
        job = {SYNC + "mode": "hms", SYNC + "metastore.uris": metastore.uri, SYNC + "database": database}
        job |= {SYNC + "table": "events", "hoodie.datasource.meta.sync.base.path": f"file:{table}", **settings}
        spark.request("hive_sync", options=as_text(job))

    return sync


def content(metastore, database, ignored=()):
    """All that a database holds but its name, times and owners; Spark's schema is parsed, since spacing differs."""

    def parameters(stored):
        pieces = [stored.pop(f"{SCHEMA}part.{n}") for n in range(int(stored.pop(SCHEMA + "numParts", 0)))]
        kept = {key: value for key, value in stored.items() if key not in NOT_COMPARED and key not in ignored}
        return kept | {"schema": json.loads("".join(pieces) or "null")}

    def columns(fields):
        return [(field[1], field[2]) for field in fields]

    def storage(stored):
        return columns(stored[1]), stored[2], stored[3], stored[4], stored[7][2], stored[7][3]

    described = {}
    for name in metastore.tables(database):
        table = metastore.table(database, name)
        partitions = [(each[1], storage(each[6])) for each in metastore.partitions(database, name)]
        described[name] = (storage(table[7]), columns(table[8]), parameters(table[9]), table[12], partitions)
    assert described
    return described


def with_nullable_elements(described):
    """Hudi 0.15.0 makes Spark's schema by way of Parquet's two-level lists, and so says that no array holds a null."""
    return json.loads(json.dumps(described).replace('"containsNull": false', '"containsNull": true'))


def write_every_type(hoodlet, table, *flags):
    history = History(1, every_type.random_cells, ["north", "new town", "华东"])
    for _ in range(2):
        messages = [every_type.as_message(row) for row in history.next_batch()]
        hoodlet.write(table, messages, "--schema", every_type.SCHEMA, "--key", "id", "--order-by", "ts", *flags)


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        (("--type", "mor", "--partition-by", "region"), {SYNC + "partition_fields": "region"}),
        (
            ("--partition-by", "region,ts", "--hive-style", "--url-encode"),
            {
                SYNC + "partition_fields": "region,ts",
                SYNC + "support_timestamp": "true",
                SYNC + "omit_metadata_fields": "true",
                SYNC + "schema_string_length_thresh": "500",
                SYNC + "table_properties": "team=billing\ntier = gold",
                SYNC + "serde_properties": "a=b",
            },
        ),
        ((), {}),
    ],
    ids=["mor", "many-settings", "unpartitioned"],
)
def test_we_store_what_java_stores(hoodlet, table, metastore, database, spark, version, java_sync, flags, settings):
    ours = [part for key, value in settings.items() for part in ("-o", f"{key}={value}")]
    write_every_type(hoodlet, table, *flags, *version, *ours, "--hive-sync", f"{metastore.uri}/{database}")
    java_sync(f"{database}_java", settings)
    stored, by_java = json.loads(json.dumps([content(metastore, name) for name in (database, f"{database}_java")]))
    assert stored == (with_nullable_elements(by_java) if spark.release == "0.15.0" else by_java)


def test_java_and_hoodlet_carry_on_after_each_other(hoodlet, table, metastore, database, version, java_sync):
    by_day = {SYNC + "partition_fields": "day"}
    to_hive = ("--hive-sync", f"{metastore.uri}/{database}")
    unsynced = ("-o", SYNC + "enable=false")
    hoodlet.write(table, [{"id": "k", "day": "a"}], "--key", "id", "--partition-by", "day", *version, *to_hive)
    java_sync(f"{database}_java", by_day)
    hoodlet.write(table, [{"id": "k", "day": "b", "note": "x"}], "--evolve", *unsynced)
    hoodlet.write(table, [{"id": "k", "day": "a"}], "--op", "delete_partition", *unsynced)
    java_sync(database, by_day)
    assert metastore.folders(database, "events") == {"b": "b"}
    assert metastore.columns(database, "events") == {"id": "string", "note": "string"}

    hoodlet.write(table, [{"id": "k", "day": "c", "more": 1}], "--evolve")
    assert metastore.folders(database, "events") == {"b": "b", "c": "c"}
    java_sync(f"{database}_java", by_day)
    assert content(metastore, database) == content(metastore, f"{database}_java")


def test_spark_reads_each_view_by_name(hoodlet, tmp_path, metastore, database, spark, version):
    table = tmp_path / "a lake" / "events"
    flags = ("--type", "mor", "--partition-by", "region", "--small-file-limit", 0, "--compact-every", 100)
    write_every_type(hoodlet, table, *flags, *version, "--hive-sync", f"{metastore.uri}/{database}")

    def by_name(name):
        rows = spark.sql(f"SELECT * FROM {database}.{name}")
        return sorted_rows({key: row[key] for key in snapshot[0] if key not in META_COLUMNS} for row in rows)

    snapshot, read_optimized = hoodlet.read(table), hoodlet.read(table, "--read-optimized")
    assert snapshot != read_optimized
    assert by_name("events_rt") == by_name("events") == snapshot
    assert by_name("events_ro") == read_optimized


def test_hive_runs_the_printed_statements_to_the_same_effect(hoodlet, table, metastore, database, spark):
    rows = [{"select": {"from": 1}, "day": day} for day in ("x'); DROP TABLE t; --${a}\\1", '"华东"`')]
    hoodlet.write(table, rows, "--partition-by", "day", "--hive-sync", f"{metastore.uri}/{database}")
    ddl = hoodlet.run("sync", table, "--print", "--hive-database", f"{database}_ddl").stdout
    spark.request("hive_sql", statements=ddl.split(";")[:-1])
    marks = ("last_commit_time_sync", "last_commit_completion_time_sync")
    assert content(metastore, f"{database}_ddl", marks) == content(metastore, database, marks)


def test_an_entry_that_spark_sql_made_follows_our_writes(hoodlet, table, metastore, database, spark, version):
    hoodlet.write(table, [{"id": "k", "day": "a"}], "--key", "id", "--partition-by", "day", *version)
    spark.sql(f"CREATE DATABASE {database}")
    spark.sql(f"CREATE TABLE {database}.events USING hudi LOCATION '{table}'")
    to_hive = ("--hive-sync", f"{metastore.uri}/{database}")
    hoodlet.write(table, [{"id": "k", "day": "b", "Note": "x"}], "--evolve", *to_hive)
    assert metastore.folders(database, "events") == {"a": "a", "b": "b"}
    spark.sql(f"REFRESH TABLE {database}.events")
    assert spark.sql(f"SELECT day, Note FROM {database}.events ORDER BY day") == [
        {"day": "a", "Note": None},
        {"day": "b", "Note": "x"},
    ]
