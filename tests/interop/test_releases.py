"""Each table version against the release of Java Hudi that goes with it, and docs/compatibility.md against them all."""

import itertools
import re
import shutil

import pytest

from harness.process import ROOT
from harness.rows import sorted_rows
from harness.spark import SparkError

RELEASES = {5: "0.12.2", 6: "0.15.0", 8: "1.0.2", 9: "1.2.0"}
SCHEMA = "id string, ts long, region string, v string, _hoodie_is_deleted boolean"
TYPES = ["cow", "mor"]
WRITE = "hoodie.datasource.write."


def matrix(names, *axes, quick):
    """Every version with every choice from `axes`. Only the cases whose ids are in `quick` run outside `make soak`."""
    cases = {"-".join([f"v{case[0]}", *case[1:]]): case for case in itertools.product(RELEASES, *axes)}
    assert cases.keys() >= set(quick.split())
    marks = {name: () if name in quick.split() else pytest.mark.soak for name in cases}
    return pytest.mark.parametrize(names, [pytest.param(*cases[name], id=name, marks=marks[name]) for name in cases])


@pytest.fixture
def java(version, spark_with_hudi):
    return spark_with_hudi(RELEASES[version])


def row(key, ts, v, region="north", *, deleted=False):
    return {"id": key, "ts": ts, "region": region, "v": v, "_hoodie_is_deleted": deleted}


def flags(version, table_type, index="simple"):
    keys = ["--key", "id", "--order-by", "ts", "--partition-by", "region", "--schema", SCHEMA]
    buckets = ["--buckets", 2] if index == "bucket" else []
    unpadded = ["--small-file-limit", 0] if table_type == "mor" else []  # Or a new key would fold logs away.
    return [*keys, "--table-version", version, "--type", table_type, "--index", index, *buckets, *unpadded]


def java_options(table_type, index="simple"):
    return {
        WRITE + "table.type": "MERGE_ON_READ" if table_type == "mor" else "COPY_ON_WRITE",
        WRITE + "recordkey.field": "id",
        WRITE + "precombine.field": "ts",
        WRITE + "partitionpath.field": "region",
        "hoodie.index.type": index.upper(),
        "hoodie.bucket.index.num.buckets": 2,
        "hoodie.bucket.index.hash.field": "id",
        "hoodie.clean.automatic": False,
    }


@matrix(
    "version,table_type,index",
    TYPES,
    ["simple", "bloom", "global_simple", "global_bloom", "bucket"],
    quick="v5-cow-bloom v5-mor-global_simple v6-cow-global_bloom v6-mor-bucket v8-cow-bucket v8-mor-simple "
    "v9-cow-global_simple v9-mor-bloom",
)
def test_javas_index_finds_every_key_that_we_wrote(hoodlet, table, java, version, table_type, index):
    keys = ["ab", "订单", "🚕", "back", "moved"]
    home = {key: "south" if key == "moved" and index.startswith("global") else "north" for key in keys}
    hoodlet.write(table, [row(key, 1, "first") for key in [*keys, "gone"]], *flags(version, table_type, index))
    deletes = [row(key, 2, None, deleted=True) for key in ("back", "gone")]
    hoodlet.write(table, [row("moved", 2, "second", home["moved"]), *deletes])
    hoodlet.write(table, [row("back", 3, "third")])

    latest = {key: row(key, 4, "java", home[key]) for key in keys}
    java.write(table, latest.values(), SCHEMA, java_options(table_type, index))
    assert hoodlet.read(table) == sorted_rows(latest.values())

    latest["ab"] = row("ab", 5, "ours")
    hoodlet.write(table, [latest["ab"], row("订单", 3, "late")])
    assert java.read(table) == sorted_rows(latest.values())


@matrix("version,table_type", TYPES, quick="v5-mor v9-mor")
def test_java_reads_deletes_an_evolved_schema_overwrites_and_a_rollback(hoodlet, table, java, version, table_type):
    first = [row("a", 1, "x"), row("b", 1, "x"), row("c", 1, "x", "south"), row("d", 1, "x", "east")]
    hoodlet.write(table, first, *flags(version, table_type))
    hoodlet.write(table, [row("e", 1, "y", "south")], "--op", "insert_overwrite")
    hoodlet.write(table, [{"region": "east"}], "--op", "delete_partition")
    hoodlet.write(table, [{"id": "b", "region": "north"}], "--op", "delete")
    for write in (
        lambda rows: hoodlet.write(table, rows),
        lambda rows: java.write(table, rows, SCHEMA, java_options(table_type)),
    ):
        write([row("a", 9, "unfinished"), row("z", 9, "unfinished", "west")])
        for completed in table.glob(f".hoodie/**/{hoodlet.commits(table)[-1]}*commit"):
            completed.unlink()
    hoodlet.write(table, [{**row("a", 2, "y"), "note": "hi"}], "--evolve")

    assert [entry for entry in hoodlet.timeline(table) if entry["state"] != "completed"] == []
    expected = sorted_rows([{**row("a", 2, "y"), "note": "hi"}, {**row("e", 1, "y", "south"), "note": None}])
    assert hoodlet.read(table) == expected
    assert java.read(table) == expected


@matrix("version,table_type", TYPES, quick="v5-cow v6-mor v8-mor v9-cow")
def test_java_reads_promoted_reordered_and_nested_fields(hoodlet, table, java, version, table_type):
    def cells(key, n, f, t, d, **nested):
        return {"id": key, "region": key, "n": n, "f": f, "t": t, "d": d, "s": nested, "list": [nested]}

    before = "id string, region string, n int, f float, t long, d long, s struct<x:int>, list array<struct<x:int>>"
    nested = "struct<y:string,x:long>"
    after = f"f double, list array<{nested}>, s {nested}, n long, t string, d double, region string, id string"
    layout = ["--key", "id", "--partition-by", "region", "--table-version", version, "--type", table_type]
    for _ in ("base files", "then logs"):
        hoodlet.write(table, [cells(key, 1, 0.5, 7, 3, x=1) for key in "ab"], "--schema", before, *layout)
    wide = [cells(key, 2**40, 0.1, "text", 0.25, x=2**41, y="new") for key in "bc"]
    hoodlet.write(table, wide, "--schema", after, "--evolve")

    expected = sorted_rows([cells("a", 1, 0.5, "7", 3.0, x=1, y=None), *wide])
    assert hoodlet.read(table) == expected
    assert java.read(table) == expected


@matrix("version,merge", ["event", "commit"], quick="v5-commit v6-event v8-event v9-event")
def test_java_fills_a_partial_update_from_the_stored_row(hoodlet, table, java, version, merge):
    rule = ["--partial-updates", "--merge", f"{merge}-time"]
    if (version, merge) == (5, "event"):
        assert (
            "need table version 6" in hoodlet.run("write", table, "-", *flags(version, "mor"), *rule, status=2).stderr
        )
        return
    hoodlet.write(table, [row("a", 1, "kept"), row("b", 1, "old")], *flags(version, "mor"), *rule)
    hoodlet.write(table, [row("a", 2, None), row("b", 2, "new")])
    assert java.read(table) == sorted_rows([row("a", 2, "kept"), row("b", 2, "new")])


TYPED = "s string, n long, d double, m decimal(12,8), day date, at timestamp, r struct<x:string>, p string, ts long"
TYPED_ROWS = [
    {"s": "a b", "n": -1, "d": 1e7, "m": "0.00000010", "day": "2024-01-15", "r": {"x": "é"}, "p": "a=b:50%/c"},
    {"s": "", "n": None, "d": 0.001, "m": "12.50000000", "day": "1969-12-31", "r": {"x": "y"}, "p": None},
    {"s": "华东", "n": 2**53 + 1, "d": 1e-4, "m": "0.00000000", "day": "2024-02-29", "r": {"x": "z"}, "p": "华 东"},
]
BY_TIME = {"timestamp.type": "EPOCHMILLISECONDS", "output.dateformat": "yyyy/MM/dd-HH", "timezone": "GMT+08:00"}
SPELLINGS = {
    "simple": ("Simple", "r.x", "p", {WRITE + "partitionpath.urlencode": True}),
    "complex": ("Complex", "s,n,d,m,day,at", "day,d", {WRITE + "hive_style_partitioning": True}),
    "unpartitioned": ("Nonpartitioned", "d", "", {}),
    "timestamp": ("TimestampBased", "day", "ts", {}),
    "custom": ("Custom", "r.x", "n:SIMPLE,ts:TIMESTAMP", {WRITE + "hive_style_partitioning": True}),
}


@matrix("version,spelling", SPELLINGS, quick="v5-timestamp v6-unpartitioned v8-simple v9-complex v9-custom")
def test_one_jobs_options_give_javas_keys_and_folders(hoodlet, tmp_path, java, version, spelling):
    generator, key, partition, more = SPELLINGS[spelling]
    options = {
        WRITE + "keygenerator.class": f"org.apache.hudi.keygen.{generator}KeyGenerator",
        WRITE + "recordkey.field": key,
        WRITE + "partitionpath.field": partition,
        WRITE + "precombine.field": "ts",
        **more,
    }
    if "ts" in partition:
        options |= {f"hoodie.deltastreamer.keygen.timebased.{name}": value for name, value in BY_TIME.items()}
    rows = [
        {**cells, "ts": 1709308799999 + i, "at": "2016-12-29T09:54:00.123456Z"} for i, cells in enumerate(TYPED_ROWS)
    ]
    java.write(tmp_path / "theirs", rows, TYPED, options)
    given = [part for name, value in options.items() for part in ("-o", f"{name}={value}")]
    hoodlet.write("ours", rows, "--schema", TYPED, "--table-version", version, *given)

    def places(table):
        return hoodlet.read(table, "--columns", "_hoodie_record_key,_hoodie_partition_path")

    assert len(places("ours")) == len(rows)
    assert places("ours") == places("theirs")


def documented(version):
    """The page's cell for each release."""
    lines = (ROOT / "docs/compatibility.md").read_text().splitlines()
    heading, cells = (
        next(re.split(r"\s*\|\s*", line)[2:-1] for line in lines if line.startswith(start))
        for start in ("| Table version |", f"| {version} |")
    )
    return dict(zip(heading, cells, strict=True))


def observed(hoodlet, table, spark, version, rows):
    try:
        assert spark.read(table) == sorted_rows(rows)
    except SparkError:
        return "no"
    try:
        spark.write(table, [row("a", 3, "java")], SCHEMA, java_options("mor"))
    except SparkError:
        return "reads"
    assert hoodlet.read(table) == [row("a", 3, "java")]
    now = int(re.search(r"table\.version=(\d+)", (table / ".hoodie/hoodie.properties").read_text())[1])
    return "reads, writes" if now == version else f"reads; a write upgrades it to {now}"


@pytest.mark.parametrize("version", RELEASES, ids="v{}".format)
def test_the_manual_says_which_release_reads_and_writes_which_version(hoodlet, table, spark_with_hudi, version):
    hoodlet.write(table, [row("a", 1, "x"), row("b", 1, "x")], *flags(version, "mor"))
    hoodlet.write(table, [row("a", 2, "y"), row("b", 2, None, deleted=True)])
    found = {}
    for release in RELEASES.values():
        copy = shutil.copytree(table, table.parent / release / table.name)
        found[release] = observed(hoodlet, copy, spark_with_hudi(release), version, [row("a", 2, "y")])
    assert found == documented(version)
