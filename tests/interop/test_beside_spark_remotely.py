"""Spark beside Hoodlet on S3 and HDFS: sharing Java's locks, and finding the tables through the metastore."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from harness.metastore import Metastore
from harness.process import JAVA_HOME, QUICK_JVM, ROOT, installed, wait_until
from harness.rows import to_jsonl
from harness.spark import IMPATIENT_BACKFILL, TINY_JOBS, Spark, SparkError
from harness.steps import frozen
from harness.streaming import TABLE_FLAGS, rows

pytestmark = pytest.mark.soak


@pytest.fixture(scope="module")
def metastore(s3, tmp_path_factory):
    settings = {key.removeprefix("spark.hadoop."): str(value) for key, value in s3.spark_settings().items()}
    with closing(Metastore(tmp_path_factory.mktemp("metastore-"), settings)) as server:
        server.wait()
        yield server


@pytest.fixture(scope="module")
def spark(s3, metastore, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark-stores-")
    jars = f"{installed('jars/hudi-1.2.0')}/*:{installed('jars/spark-s3')}/*"
    source = ROOT / "tests/harness/S3StorageLockClient.java"
    subprocess.run([JAVA_HOME / "bin/javac", "-proc:none", "-cp", jars, "-d", folder / "classes", source], check=True)
    settings = {**TINY_JOBS, **s3.spark_settings(), **metastore.spark_settings(folder)}
    settings["spark.driver.extraClassPath"] = f"{jars}:{folder}/classes"
    jvm_options = (*QUICK_JVM, f"-Dlock.endpoint={s3.env()['AWS_ENDPOINT_URL']}")
    with closing(Spark("1.2.0", folder, settings, jvm_options)) as session:
        yield session


def test_spark_reads_each_view_by_name(hoodlet, store, metastore, database, spark):
    table = store.new_table()
    flags = (*TABLE_FLAGS, "--partition-by", "v", "--type", "mor", "--hive-timeout", "5m")
    hoodlet.write(table, rows("a/1/x b/1/y+é"), *flags, "--hive-sync", f"{metastore.uri}/{database}")
    hoodlet.write(table, rows("a/2/x c/1/z"))
    assert set(metastore.folders(database, "events_rt")) == {"x", "y+é", "z"}

    def by_name(name, condition="true"):
        return spark.sql(f"SELECT id, ts, v FROM {database}.{name} WHERE {condition} ORDER BY id")

    assert by_name("events") == by_name("events_rt") == rows("a/2/x b/1/y+é c/1/z")
    assert by_name("events_ro") == rows("a/1/x b/1/y+é c/1/z")
    assert by_name("events_rt", "v = 'x'") == rows("a/2/x")


def test_overlapping_upserts_lose_nothing(hoodlet, store, proxy_of, spark, tmp_path):
    table = store.new_table()
    provider = "StorageBasedLockProvider" if table.startswith("s3") else "FileSystemBasedLockProvider"
    locking = {
        "hoodie.write.concurrency.mode": "optimistic_concurrency_control",
        "hoodie.write.lock.provider": f"org.apache.hudi.client.transaction.lock.{provider}",
    }
    proxy = proxy_of(store)
    hoodlet.env.pop("HADOOP_USER_NAME", None)  # Both write under the login's name.
    flags = [word for key, value in locking.items() for word in ("-o", f"{key}={value}")]
    hoodlet.write(table, rows("a/1/old"), *TABLE_FLAGS, "--type", "mor", *flags)

    def backfill(text):
        spark.write(table, rows(text), "id string, ts long, v string", IMPATIENT_BACKFILL | locking)

    def write_around(part, count, text, meanwhile):
        """Holds back the `count`-th of the different bodies that have `part` in them."""
        reached, may_go_on = threading.Event(), threading.Event()
        proxy.requests.clear()

        def hold(request, pass_on):
            if part in request.body and len({each.body for each in proxy.requests if part in each.body}) >= count:
                reached.set()
                may_go_on.wait()
            return pass_on()

        proxy.rule = hold
        (tmp_path / "rows.json").write_text(to_jsonl(rows(text)))
        running = hoodlet.spawn("write", table, tmp_path / "rows.json", "--lease", "1h")
        try:
            running.wait_until(reached.is_set, "the request")
            meanwhile()
        finally:
            may_go_on.set()
        assert running.wait() == 0, running.log
        return running.log

    # Spark commits first, so Hoodlet tries again. Its first turn opens the table, and its second commits.
    ours, theirs = "a/2/hoodlet b/9/hoodlet c/1/hoodlet", "a/3/spark b/1/spark c/9/spark"
    assert "trying again" in write_around(b'"expired":false', 2, ours, lambda: backfill(theirs))
    assert spark.read(table) == rows("a/3/spark b/9/hoodlet c/9/spark")

    # Hoodlet commits first, so Spark gives up.
    jvm = spark.request("jvm_pid")
    with ThreadPoolExecutor() as pool:
        overtaken = pool.submit(backfill, "a/5/spark b/10/spark")
        wait_until(lambda: hoodlet.timeline(table)[-1]["state"] == "inflight", "Spark's write")
        with frozen(jvm):
            assert "rolling back" not in hoodlet.write(table, rows("a/6/hoodlet")).stderr
        with pytest.raises(SparkError, match="Cannot resolve conflicts"):
            overtaken.result()
    backfill("a/5/spark b/10/spark")

    def be_locked_out():
        with pytest.raises(SparkError, match=r"Unable to acquire (the )?lock"):
            backfill("d/2/spark")

    write_around(b"PAR1", 1, "d/1/hoodlet", be_locked_out)
    assert spark.read(table) == hoodlet.read(table) == rows("a/6/hoodlet b/10/spark c/9/spark d/1/hoodlet")
