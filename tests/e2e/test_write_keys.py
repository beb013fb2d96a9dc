"""Record keys and partition folders. tests/interop/test_releases.py holds the same spellings against Java's."""

import pytest

from harness.rows import sorted_rows, to_jsonl

KEYED = ("--key", "id", "--partition-by", "p", "--schema", "id int, p string")
NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
both_types = pytest.mark.parametrize("table_type", ["cow", "mor"])


def places(hoodlet, table):
    found = hoodlet.read(table, "--columns", "_hoodie_record_key,_hoodie_partition_path")
    return [tuple(row.values()) for row in found]


def folders(table):
    return {str(path.parent.relative_to(table)) for path in table.rglob("*.parquet")}


@pytest.mark.parametrize(
    ("flags", "key", "folder"),
    [
        ("--key id --partition-by city", "007", "oslo"),
        ("--key id", "007", ""),
        ("--key id,n,none --partition-by city,n", "id:007,n:7,none:__null__", "oslo/7"),
        ("--key r.x --partition-by r.y --hive-style", "inner", "r.y=true"),
        ("--key id --partition-by city,n", "id:007", "oslo/7"),
        ("--key id --partition-by city,n --table-version 6", "007", "oslo/7"),
        ("--key id --partition-by ms --partition-format yyyy/MM/dd", "007", "2024/03/01"),
        ("--key id --partition-by at --partition-format yyyyMMddHH --timezone Asia/Tokyo", "007", "2024030201"),
        ("--key id --partition-by day --partition-format yyyy-MM --timezone -08:00", "007", "2024-03"),
        ("--key id --partition-by city,ms:timestamp --partition-format yyyy --hive-style", "007", "city=oslo/ms=2024"),
        (
            "--key id --partition-by n --partition-format MM-dd -o hoodie.keygen.timebased.timestamp.type=SCALAR "
            "-o hoodie.keygen.timebased.timestamp.scalar.time.unit=days",
            "007",
            "01-08",
        ),
    ],
)
def test_a_later_run_spells_keys_and_folders_as_the_first_did(hoodlet, table, flags, key, folder):
    schema = "id string, n int, none string, city string, r struct<x:string,y:boolean>, ms long, at timestamp, day date"
    row = {"id": "007", "n": 7, "city": "oslo", "r": {"x": "inner", "y": True}, "ms": 1709310600000}
    row |= {"at": "2024-03-01T16:30:00Z", "day": "2024-03-01"}
    hoodlet.write(table, [row], "--schema", schema, *flags.split())
    hoodlet.write(table, [row])
    assert places(hoodlet, table) == [(key, folder)]
    assert folders(table) == {folder or "."}


@both_types
def test_without_a_key_every_row_gets_one_of_its_own(hoodlet, table, table_type):
    for _ in range(2):
        hoodlet.write(table, [{"v": "same"}] * 2, "--type", table_type)
    assert len(set(places(hoodlet, table))) == 4


@both_types
@pytest.mark.parametrize(
    ("flags", "names"),
    [((), {"eu/west", "a=b:50%"}), (("--url-encode",), {"eu%2Fwest", "a%3Db%3A50%25"})],
    ids=["plain", "encoded"],
)
def test_awkward_partition_values_read_back_and_are_found(hoodlet, table, table_type, flags, names):
    rows = [{"id": i, "p": value} for i, value in enumerate(["eu/west", "new town", "华东", "a=b:50%", None])]
    for _ in ("base files", "then logs"):
        hoodlet.write(table, rows, *KEYED, "--type", table_type, *flags)
    assert hoodlet.read(table) == sorted_rows(rows)
    assert folders(table) == names | {"new town", "华东", NO_VALUE}
    filters = ("p is null" if row["p"] is None else f"p = '{row['p']}'" for row in rows)
    assert hoodlet.sql(";".join(f"select id, p from t where {test}" for test in filters), t=table) == rows


@pytest.mark.parametrize("flags", [(), ("--url-encode",), ("--hive-style",)], ids=["plain", "encoded", "hive"])
def test_no_partition_value_leads_out_of_the_table_or_into_its_metadata(hoodlet, tmp_path, flags):
    table = tmp_path / "deep/down/events"
    hoodlet.write(table, [{"id": 0, "p": "eu/west"}], *KEYED, *flags)
    for value in ["..", "../../out", "/abs", ".hoodie", "x" * 300, "eu", "eu/west/oslo", "a/../../.hoodie"]:
        result = hoodlet.run("write", table, "-", stdin=to_jsonl([{"id": 1, "p": value}]), status=None if flags else 1)
        if result.returncode:
            assert "line 1: partition field p: '" in result.stderr
            assert value[:200] in result.stderr
        else:
            assert {"id": 1, "p": value} in hoodlet.read(table)
    assert [
        path for path in tmp_path.rglob("*") if not (path.is_relative_to(table) or table.is_relative_to(path))
    ] == []
    assert list((table / ".hoodie").rglob("*.parquet")) == []


def test_a_folder_for_each_millisecond_must_be_asked_for(hoodlet, table):
    events = to_jsonl({"id": i, "event_time": 1709308799999 + i} for i in range(2000))
    command = ("write", table, "-", "--key", "id", "--partition-by", "event_time")
    message = hoodlet.run(*command, stdin=events, status=1).stderr.splitlines()[-1]
    assert all(part in message for part in ("event_time", "1000 new partitions", "--partition-format"))
    assert not table.exists()

    hoodlet.run(*command, "--max-new-partitions", 2000, stdin=events)
    assert len(folders(table)) == len(hoodlet.read(table)) == 2000


@pytest.mark.parametrize(("zone", "second_day"), [("+08:00", "2024-03-02"), ("UTC", "2024-03-01")])
def test_a_day_ends_at_midnight_in_the_zone_given(hoodlet, table, zone, second_day):
    events = [{"id": 1, "event_time": 1709308799999}, {"id": 2, "event_time": 1709308800000}]
    flags = ("--key", "id", "--partition-by", "event_time", "--partition-format", "yyyy-MM-dd", "--timezone", zone)
    hoodlet.run("write", table, "-", *flags, stdin=to_jsonl(events), env={"TZ": "America/Lima"})
    assert places(hoodlet, table) == [("1", "2024-03-01"), ("2", second_day)]
    assert hoodlet.read(table) == events
