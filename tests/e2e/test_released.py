"""What any release has stored opens whole in this one, which then goes on with it."""

import pytest

from harness import every_type, released
from harness.model import DELETED
from harness.rows import sorted_rows


@pytest.fixture(scope="module", params=released.ARCHIVES, ids=lambda path: path.name)
def release(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    return folder, released.unpack(request.param, folder)


@pytest.mark.parametrize("name", released.TABLE_NAMES)
def test_a_released_table_opens_and_takes_more(hoodlet, release, name):
    table, expected = release[0] / name, release[1][name]
    assert hoodlet.read(table) == expected["rows"]
    assert hoodlet.read(table, "--as-of", expected["savepoint"]) == expected["saved_rows"]
    assert [entry["instant"] for entry in hoodlet.timeline(table, "--all")] == expected["instants"]
    assert f"{name},0:{expected['offset']}" in hoodlet.run("describe", table, "--output", "jsonl").stdout

    # The table remembers its options, and the deletes that these rows are too old to undo.
    too_old = [row | {"ts": row["ts"] - 1, DELETED: False} for row in expected["deletes"]]
    first, *rest = expected["rows"]
    changed = [first | {"ts": 10**6, "note": "changed"}, first | {"id": "added"}]
    assert too_old
    hoodlet.write(table, map(every_type.as_message, too_old + changed))
    hoodlet.run("compact", table)
    assert hoodlet.read(table) == sorted_rows(changed + rest)
    assert [finding for finding in hoodlet.jsonl("verify", table) if finding["check"] != "small-files"] == []

    hoodlet.run("restore", table, expected["savepoint"])
    assert hoodlet.read(table) == expected["saved_rows"]
