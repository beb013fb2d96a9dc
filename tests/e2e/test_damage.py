"""Damage of kinds that the simulation and the fuzzers have found to matter."""

import pyarrow
import pyarrow.parquet

from harness.streaming import TABLE_FLAGS, rows


def test_a_log_that_a_power_cut_has_zeroed_matters_only_if_it_was_committed(hoodlet, table):
    hoodlet.write(table, rows("a/1/x"), *TABLE_FLAGS, "--type", "mor", "--table-version", 6)
    hoodlet.write(table, rows("a/2/x"))
    [log] = table.glob(".*.log.*")
    log.write_bytes(bytes(log.stat().st_size))
    assert log.name in hoodlet.run("read", table, status=1).stderr

    unfinished = max(table.glob(".hoodie/*.deltacommit"))
    unfinished.unlink()
    (markers := table / ".hoodie/.temp" / unfinished.stem).mkdir()
    (markers / "MARKERS0").write_text(f"{log.name}.marker.APPEND\n")
    assert hoodlet.read(table) == rows("a/1/x")
    hoodlet.write(table, rows("a/3/x"))
    assert hoodlet.read(table) == rows("a/3/x")
    assert hoodlet.jsonl("verify", table) == []


def test_a_page_that_claims_gigabytes_is_refused_before_they_are_allocated(hoodlet, table, tmp_path):
    path = tmp_path / "rows.parquet"
    pyarrow.parquet.write_table(
        pyarrow.table({"v": ["x" * 150_000]}), path, use_dictionary=False, data_page_version="1.0"
    )
    content = path.read_bytes()
    # Thrift's first three fields are the page's type, its size unpacked and its size as stored, which is made 1.
    assert content[4:7] + content[10:11] + content[13:14] == b"\x15\0\x15\x15,"
    path.write_bytes(content[:7] + b"\xfe\xff\xff\xff\x0f\x15\2" + content[13:])
    assert "a page claims 2147483648 bytes" in hoodlet.run("write", table, path, status=1).stderr
