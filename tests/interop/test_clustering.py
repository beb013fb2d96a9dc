"""Java Hudi and Hoodlet work on each other's clustered tables, and finish each other's plans."""

import pytest

from harness.clustering import SCHEMA, in_order, leave_pending, pending, row, scatter

RELEASES = {5: "0.12.2", 6: "0.15.0", 8: "1.0.2", 9: "1.2.0"}
WRITE = "hoodie.datasource.write."

pytestmark = pytest.mark.parametrize(
    ("version", "table_type"),
    [
        pytest.param(version, table_type, marks=() if (version, table_type) == (9, "mor") else pytest.mark.soak)
        for version in RELEASES
        for table_type in ("cow", "mor")
    ],
)


@pytest.fixture
def java(version, spark_with_hudi):
    return spark_with_hudi(RELEASES[version])


@pytest.fixture
def rows(hoodlet, table, version, table_type):
    return scatter(hoodlet, table, "--table-version", version, "--type", table_type)


@pytest.fixture
def upsert_with_java(java, table, table_type, rows):
    def upsert(changed, settings):
        options = {
            WRITE + "table.type": "MERGE_ON_READ" if table_type == "mor" else "COPY_ON_WRITE",
            WRITE + "recordkey.field": "id",
            WRITE + "precombine.field": "ts",
            WRITE + "partitionpath.field": "region",
            "hoodie.index.type": "BLOOM",
            "hoodie.parquet.small.file.limit": 0,
        }
        rows[changed["id"]] = changed
        java.write(table, [changed], SCHEMA, options | settings)

    return upsert


def test_java_reads_writes_cleans_and_archives_a_clustered_table(hoodlet, table, java, rows, upsert_with_java):
    last_write = hoodlet.timeline(table)[-1]
    replaced = [table / group["partition"] / group["base_file"] for group in hoodlet.jsonl("files", table)]
    hoodlet.run("cluster", table, "--sort-by", "id")
    clustering = hoodlet.commits(table)[-1]
    assert java.read(table) == in_order(rows)
    assert java.read(table, begin=str(int(last_write["completed"]) + 1)) == []

    for key in ("a02", "a12", "a22"):
        rows[key] = row(key, 3, "ours")
        hoodlet.write(table, [rows[key]])
    hoodlet.run("compact", table)
    keep_little = {"hoodie.cleaner.commits.retained": 1, "hoodie.keep.min.commits": 2, "hoodie.keep.max.commits": 3}
    upsert_with_java(row("b01", 4, "java", "new town"), keep_little)

    assert [path for path in replaced if path.exists()] == []
    assert clustering not in hoodlet.commits(table)
    assert hoodlet.read(table) == in_order(rows)
    assert hoodlet.jsonl("verify", table) == []


def test_java_runs_our_plan_and_we_carry_on(hoodlet, table, java, rows):
    instant = leave_pending(hoodlet, table, "inflight", "--sort-by", "id")
    java.sql(f"call run_clustering(path => '{table}')")
    assert instant in hoodlet.commits(table)
    assert len(hoodlet.jsonl("files", table)) == 2

    rows["a02"] = row("a02", 3, "ours")
    hoodlet.write(table, [rows["a02"]])
    assert hoodlet.read(table) == in_order(rows)
    assert hoodlet.jsonl("verify", table) == []


def test_we_run_javas_plan_or_withdraw_it_for_an_update(hoodlet, table, java, rows, upsert_with_java):
    schedule = {
        "hoodie.clustering.schedule.inline": True,
        "hoodie.clustering.inline.max.commits": 1,
        "hoodie.clustering.async.max.commits": 1,
        "hoodie.clustering.plan.strategy.sort.columns": "v,id",
    }
    upsert_with_java(row("a02", 3, "java"), schedule)
    [planned] = pending(hoodlet, table)
    hoodlet.run("cluster", table)
    assert hoodlet.commits(table)[-1] == planned["instant"]
    assert len(hoodlet.jsonl("files", table)) == 2

    upsert_with_java(row("new", 1, "java"), schedule)
    [planned] = pending(hoodlet, table)
    rows["a02"] = row("a02", 4, "ours")
    hoodlet.write(table, [rows["a02"]])
    assert list(table.rglob(f"*{planned['instant']}*")) == []
    assert java.read(table) == in_order(rows)
