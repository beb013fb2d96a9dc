"""`hoodlet write` with files as people save them: each gives the same table as a clean one, or says why not."""

import gzip
import json
import struct
import zlib
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.rows import to_jsonl

SCHEMA = "id string, name string, fare double, day date"
ROWS = [
    {"id": "007", "name": "华东, 一店", "fare": 12.5, "day": "2024-03-01"},
    {"id": "7", "name": None, "fare": -3.0, "day": "2024-12-25"},
]
CSV = 'id,name,fare,day\n007,"华东, 一店",12.5,2024-03-01\n7,,-3,2024-12-25\n'
SEMICOLONS = "id;name;fare;day\n007;华东, 一店;12.5;2024-03-01\n7;;-3;2024-12-25\n"
LINES = to_jsonl(ROWS)


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


@pytest.fixture
def write(hoodlet, table, tmp_path):
    """Saves a file, and writes it to the table."""

    def run(name, content, *flags, status=0):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return hoodlet.run("write", table, tmp_path / name, "--key", "id", *flags, status=status).stderr

    return run


SAVED_FORMS = {
    "clean.csv": (CSV,),
    "excel.CSV": ("\ufeff" + CSV.replace("\n", "\r\n"),),
    "mixed-endings.csv": (CSV.replace("\n", "\r\n", 2).rstrip(),),
    "semicolons.csv": (SEMICOLONS,),
    "decimal-comma.csv": (SEMICOLONS.replace("12.5", "12,5"), "--decimal-comma"),
    "tabs.tsv": (SEMICOLONS.replace(";", "\t"),),
    "carets.txt": (SEMICOLONS.replace(";", "^"), "--format", "csv", "--delimiter", "^"),
    "spaced.csv": (SEMICOLONS.replace(";", "; "),),
    "title.csv": ("Fares of March,,,\nExported today\n\n" + CSV.replace("\n7", "\n\n,,,\n  \n7") + "\n\n",),
    "headers.csv": (CSV.replace("id,name", " ID , name "),),
    "trailing-commas.csv": (CSV.replace("\n", ",,\n"),),
    "dates.csv": (CSV.replace("2024-03-01", "1 Mar 2024").replace("2024-12-25", "2024/12/25"),),
    "day-first.csv": (
        CSV.replace("2024-03-01", "1/3/2024").replace("2024-12-25", "25/12/2024"),
        "--date-format",
        "d/M/yyyy",
    ),
    "gbk.csv": (CSV.encode("gbk"), "--encoding", "GBK"),
    "utf-16.csv": (CSV.encode("utf-16"),),
    "it's [a] *.csv": (CSV,),
    "packed.csv.gz": (gzip.compress(CSV[:20].encode()) + gzip.compress(CSV[20:].encode()),),
    "packed.csv.zst": (zstd(CSV.encode()),),
}
JSON_FORMS = {
    "windows.jsonl": ("\ufeff\r\n" + LINES.replace("\n", "\r\n \r\n"),),
    "array.json": (json.dumps(ROWS),),
    "indented-array.json": (json.dumps(ROWS, indent=2),),
    "indented-objects.json": ("\n".join(json.dumps(row, indent=2) for row in ROWS),),
    "packed.jsonl.gz": (gzip.compress(LINES.encode()),),
    "gbk.jsonl.zst": (zstd(LINES.encode("gbk")), "--encoding", "gbk"),
}


@pytest.mark.parametrize("schema", [("--schema", SCHEMA), ()], ids=["given", "inferred"])
@pytest.mark.parametrize("name", [*SAVED_FORMS, *JSON_FORMS])
def test_every_saved_form_gives_the_same_rows(hoodlet, table, write, name, schema):
    write(name, *{**SAVED_FORMS, **JSON_FORMS}[name], *schema)
    assert hoodlet.read(table) == sorted(ROWS, key=lambda row: row["day"])


BROKEN_FORMS = {
    "value.csv": ('Title\n\nid,name,fare,day\n1,"two\n\nlines",1,\n\n2,x,free,\n', 'line 8: field fare: "free"'),
    "short.csv": (CSV + "\n8,x\n", "line 5: expected 4 cells separated by ',', but found 2"),
    "long.csv": (CSV + "8,x,1,,surplus\n", "line 4: expected 4 cells"),
    "quote.csv": (CSV + '8,"x,1,\n9,y,2,\n', "quote"),
    "twice.csv": ("id,id,fare\n1,2,3\n", "names column id twice"),
    "no-header.csv": (CSV.partition("\n")[2], "--no-header"),
    "ambiguous.csv": (CSV.replace("2024-03-01", "01/03/2024"), "--date-format"),
    "comma.csv": (SEMICOLONS.replace("12.5", "12,5"), "--decimal-comma"),
    "gbk.csv": (CSV.encode("gbk"), "line 2: it is not text in UTF-8; name the character set with --encoding"),
    "late-gbk.csv": (
        (CSV + "8,x,1,\n" * 50_000).encode() + "9,华,1,\n".encode("gbk"),
        "line 50004: it is not valid UTF-8",
    ),
    "gbk.jsonl": (LINES.encode("gbk"), "--encoding"),
    "value.json": (json.dumps([*ROWS, {"id": "8", "fare": "}"}], indent=1), 'line 14: field fare: "}"'),
    "cut.json": (json.dumps(ROWS)[:-1], "cut short"),
    "numbers.json": ("[1, 2]", "expected a JSON object"),
    "cut.jsonl.gz": (gzip.compress(LINES.encode())[:-4], "cut short"),
    "cut.jsonl.zst": (zstd(LINES.encode())[:-4], "cut short"),
    "text.parquet": (CSV, "text.parquet"),
    "text.avro": (CSV, "not an Avro container file"),
}


@pytest.mark.parametrize("name", BROKEN_FORMS)
def test_a_broken_or_ambiguous_file_is_refused_with_the_cause(table, write, name):
    content, cause = BROKEN_FORMS[name]
    message = write(name, content, "--schema", SCHEMA, status=1)
    assert name in message
    assert cause in message
    assert not list(table.glob("*.parquet"))


def test_csv_on_standard_input_may_have_no_header(hoodlet, table):
    flags = ("--format", "csv", "--no-header", "--key", "id", "--schema", SCHEMA)
    hoodlet.run("write", table, "-", *flags, stdin=CSV.partition("\n")[2])
    assert hoodlet.read(table) == ROWS


def test_headings_that_avro_forbids_are_renamed_for_good(hoodlet, table, write):
    write("first.csv", "id,城市,unit price\n1,北京,2\n", "--rename-fields")
    write("second.csv", "Fares\nunit price,城市,id\n3,上海,2\n")
    assert hoodlet.sql("select id, _u57CE_u5E02 city, unit_x20price price from t order by id", t=table) == [
        {"id": 1, "city": "北京", "price": 2},
        {"id": 2, "city": "上海", "price": 3},
    ]


def test_the_header_settles_a_delimiter_that_the_rows_leave_open(hoodlet, table, write):
    write("in.csv", "id;a,b\n1;x,y\n", "--rename-fields")
    assert hoodlet.read(table) == [{"id": 1, "a_x2Cb": "x,y"}]


def test_line_breaks_in_cells_are_kept_as_they_are(hoodlet, table, write):
    write("in.csv", 'id,v\r\n1,"a\r\nb"\r\n2,"c\nd ""e"""\r\n3,5" disk\r\n')
    assert [row["v"] for row in hoodlet.read(table)] == ["a\r\nb", 'c\nd "e"', '5" disk']


def test_a_key_with_leading_zeroes_never_becomes_another_key(write):
    write("first.csv", "id,v\n7,x\n")
    assert 'field id: "007" does not fit type long' in write("second.csv", "id,v\n007,y\n", status=1)


def test_ambiguous_columns_are_inferred_as_text_with_a_warning(hoodlet, table, write):
    warnings = write("in.csv", "id;day;fare\n1;01/02/2024;1,5\n")
    assert "field day is kept as text" in warnings
    assert "field fare is kept as text" in warnings
    assert hoodlet.read(table) == [{"id": 1, "day": "01/02/2024", "fare": "1,5"}]


def test_a_long_json_array_is_cut_at_the_right_places(hoodlet, table, write):
    write("in.json", json.dumps([{"id": i, "v": {"text": '}"\\{' * (i % 9)}} for i in range(40_000)]))
    totals = hoodlet.sql("select count(*) n, sum(length(v.text))::bigint size from t", t=table)
    assert totals == [{"n": 40_000, "size": sum(4 * (i % 9) for i in range(40_000))}]


def parquet_bytes(columns):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), sink, row_group_size=1)
    return sink.getvalue().to_pybytes()


EVERY_TYPE = {
    "id": pa.array([1, 2], pa.int16()),
    "flag": [True, None],
    "small": pa.array([177.6, None], pa.float32()),
    "price": [Decimal("19.99"), None],
    "day": [date(2024, 3, 1), None],
    "at": [datetime(2024, 3, 1, 16, 30, 0, 123456, UTC), None],
    "raw": [b"\x00\xff", None],
    "items": [[{"sku": "a", "n": 2}, None], []],
    "tags": pa.array([[("k", "v")], None], pa.map_(pa.string(), pa.string())),
}
EVERY_TYPE_ROWS = [
    {
        "id": 1,
        "flag": True,
        "small": 177.60000610351562,
        "price": "19.99",
        "day": "2024-03-01",
        "at": "2024-03-01T16:30:00.123456Z",
        "raw": "00ff",
        "items": [{"sku": "a", "n": 2}, None],
        "tags": {"k": "v"},
    },
    {**dict.fromkeys(EVERY_TYPE), "id": 2, "items": []},
]


def test_parquet_brings_its_schema_and_may_differ_from_the_tables(hoodlet, table, write):
    write("first.parquet", parquet_bytes(EVERY_TYPE))
    assert hoodlet.read(table) == EVERY_TYPE_ROWS

    other = {"extra": [0, 0], **EVERY_TYPE, "id": ["3", "4"]}
    assert "field extra is not in the schema" in write("second.parquet", parquet_bytes(other))
    by_id = sorted(hoodlet.read(table), key=lambda row: row["id"])
    assert by_id[2:] == [{**row, "id": row["id"] + 2} for row in EVERY_TYPE_ROWS]

    message = write("third.parquet", parquet_bytes({"id": [5, 2**40]}), status=1)
    assert f"third.parquet: row 2: field id: {2**40} does not fit type int" in message


def avro_long(number):
    rest, out = (number << 1) ^ (number >> 63), b""
    while rest > 127:
        rest, out = rest >> 7, out + bytes([rest & 127 | 128])
    return out + bytes([rest])


def avro_sized(data):
    return avro_long(len(data)) + data


AVRO_CODECS = {
    "null": lambda data: data,
    "deflate": lambda data: zlib.compress(data)[2:-4],
    "snappy": lambda data: pa.compress(data, "snappy", asbytes=True) + struct.pack(">I", zlib.crc32(data)),
    "zstandard": zstd,
}


def avro_file(codec, *blocks):
    """A container file of (id, name) pairs."""
    fields = [{"name": "id", "type": "long"}, {"name": "name", "type": "string"}]
    schema = json.dumps({"type": "record", "name": "row", "fields": fields}).encode()
    sync = bytes(range(16))
    entries = b"".join(map(avro_sized, [b"avro.schema", schema, b"avro.codec", codec.encode()]))
    out = b"Obj\x01" + avro_long(2) + entries + avro_long(0) + sync
    for block in blocks:
        records = b"".join(avro_long(number) + avro_sized(name) for number, name in block)
        out += avro_long(len(block)) + avro_sized(AVRO_CODECS[codec](records)) + sync
    return out


@pytest.mark.parametrize("codec", AVRO_CODECS)
def test_avro_files_are_read_block_by_block(hoodlet, table, write, codec):
    content = avro_file(codec, [(i, b"x") for i in range(10_000)], [], [(-1, "华".encode())])
    assert "cut short" in write("cut.avro", content[:-3], status=1)
    write("in.avro", content)
    assert hoodlet.sql("select count(*) n, max(name) top from t", t=table) == [{"n": 10_001, "top": "华"}]


def test_a_typed_file_with_a_string_that_is_not_utf8_is_refused(write):
    assert "row 2: it holds a string that is not valid UTF-8" in write(
        "in.avro", avro_file("null", [(1, b"x"), (2, b"\xff")]), status=1
    )


def test_files_of_several_formats_share_one_schema(hoodlet, table, tmp_path):
    files = {
        "a.csv": b"ID,Name,paid\n1,csv,true\n",
        "b.avro": avro_file("null", [(2, b"avro")]),
        "c.parquet": parquet_bytes({"id": pa.array([3], pa.int32()), "fare": [1.5]}),
        "d.jsonl": b'{"id":4,"fare":2}',
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    hoodlet.run("write", table, *(tmp_path / name for name in files), "--key", "id")
    assert [list(row.values()) for row in hoodlet.sql("select id, name, fare, paid from t order by id", t=table)] == [
        [1, "csv", None, True],
        [2, "avro", None, None],
        [3, None, 1.5, None],
        [4, None, 2.0, None],
    ]
