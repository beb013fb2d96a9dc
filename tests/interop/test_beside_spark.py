"""Hoodlet and Spark writing to one table at the same time."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.process import wait_until
from harness.spark import IMPATIENT_BACKFILL, SparkError
from harness.steps import freeze_at, frozen, thaw
from harness.streaming import TABLE_FLAGS, rows

LOCKING = {
    "hoodie.write.concurrency.mode": "optimistic_concurrency_control",
    "hoodie.write.lock.provider": "org.apache.hudi.client.transaction.lock.FileSystemBasedLockProvider",
}


@pytest.mark.parametrize(("release", "version"), [("1.2.0", 9), pytest.param("0.15.0", 6, marks=pytest.mark.soak)])
def test_overlapping_upserts_lose_nothing(hoodlet, spark_with_hudi, killer, tmp_path, release, version):
    spark = spark_with_hudi(release)
    table = tmp_path / "both"
    locking = [word for key, value in LOCKING.items() for word in ("-o", f"{key}={value}")]
    hoodlet.write(table, rows("a/1/old"), *TABLE_FLAGS, "--type", "mor", "--table-version", str(version), *locking)

    def backfill(text):
        spark.write(table, rows(text), "id string, ts long, v string", IMPATIENT_BACKFILL | LOCKING)

    def frozen_write(part, count, text):
        (tmp_path / "rows.json").write_text("".join(json.dumps(row) + "\n" for row in rows(text)))
        return freeze_at(hoodlet, killer, part, count, "write", table, tmp_path / "rows.json")

    # Spark commits first, so Hoodlet tries again.
    slow = frozen_write("turn.lock", 2, "a/2/hoodlet b/9/hoodlet c/1/hoodlet")
    backfill("a/3/spark b/1/spark c/9/spark")
    assert thaw(slow) == 0, slow.log
    assert "trying again" in slow.log
    assert spark.read(table) == rows("a/3/spark b/9/hoodlet c/9/spark")

    # Hoodlet commits first, so Spark gives up.
    jvm = spark.request("jvm_pid")
    timeline = table / ".hoodie" / ("timeline" if version > 6 else "")
    known = set(timeline.glob("*.inflight"))
    with ThreadPoolExecutor() as pool:
        overtaken = pool.submit(backfill, "a/5/spark b/10/spark")
        wait_until(lambda: set(timeline.glob("*.inflight")) - known, "Spark's write")
        with frozen(jvm):
            assert "rolling back" not in hoodlet.write(table, rows("a/6/hoodlet")).stderr
        with pytest.raises(SparkError, match="Cannot resolve conflicts"):
            overtaken.result()
    backfill("a/5/spark b/10/spark")

    # Spark cannot commit while Hoodlet holds the lock.
    holder = frozen_write(".parquet", 1, "d/1/hoodlet")
    with pytest.raises(SparkError, match=r"Unable to acquire (the )?lock"):
        backfill("d/2/spark")
    assert thaw(holder) == 0, holder.log

    expected = rows("a/6/hoodlet b/10/spark c/9/spark d/1/hoodlet")
    assert spark.read(table) == hoodlet.read(table) == expected
