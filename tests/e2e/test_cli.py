"""What every command shares: flags, help, exit statuses and the output formats."""

import csv
import io
import json
import os
import re
import shlex
import subprocess
import unicodedata
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.hoodlet import command_line
from harness.process import environment
from harness.terminal import on_terminal

INSTANT = "20240101000000000"
META = [f"_hoodie_{name}" for name in ("commit_time", "commit_seqno", "record_key", "partition_path", "file_name")]
TEXTS = ["北京市朝阳区" * 12, 'a "quoted", comma', "two\nlines", "\x1b[2J", "🚕 taxi", None]
PARTITIONS = 4
ROWS = PARTITIONS * 20_000


def expected_row(number):
    return {"id": number, "text": TEXTS[number % len(TEXTS)], "fare": number / 4, "tags": [number % 3]}


def by_id(rows):
    return sorted(rows, key=lambda row: int(row["id"]))


def lay_out_table(root):
    """A copy-on-write table of one commit, made without Hoodlet's writer."""
    (root / ".hoodie").mkdir(parents=True)
    (root / ".hoodie/hoodie.properties").write_text(
        "hoodie.table.name=rides\nhoodie.table.type=COPY_ON_WRITE\n"
        "hoodie.table.version=6\nhoodie.timeline.layout.version=1\n"
    )
    written = {}
    for part in range(PARTITIONS):
        folder = root / f"p{part}"
        folder.mkdir()
        (folder / ".hoodie_partition_metadata").write_text(f"commitTime={INSTANT}\npartitionDepth=1\n")
        path = f"{folder.name}/f{part}-0_0-0-0_{INSTANT}.parquet"
        rows = [dict.fromkeys(META, INSTANT) | expected_row(number) for number in range(part, ROWS, PARTITIONS)]
        pq.write_table(pa.Table.from_pylist(rows), root / path)
        written[folder.name] = [{"fileId": f"f{part}-0", "path": path, "partitionPath": folder.name}]
    (root / f".hoodie/{INSTANT}.commit").write_text(json.dumps({"partitionToWriteStats": written}))
    return root


@pytest.fixture(scope="module")
def rides(tmp_path_factory):
    return lay_out_table(tmp_path_factory.mktemp("rides"))


def run_to(stdout, *arguments):
    return subprocess.run(
        command_line(*arguments), stdout=stdout, stderr=subprocess.PIPE, env=environment(), check=False
    )


def test_version_and_help(hoodlet):
    assert re.fullmatch(r"hoodlet \d+\.\d+\.\d+\n", hoodlet.run("--version").stdout)
    assert hoodlet.run(status=2).stderr == hoodlet.run("--help").stdout
    assert hoodlet.run("help", "read").stdout == hoodlet.run("read", "--nonsense", "-h").stdout


def test_every_command_has_an_example_that_uses_only_its_own_flags(hoodlet):
    listing = hoodlet.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    commands = re.findall(r"^  (\w+) ", listing, re.MULTILINE)
    assert "read" in commands
    for command in commands:
        text = hoodlet.run(command, "--help").stdout
        flags = set(re.findall(r"^  (--?[\w-]+)", text, re.MULTILINE))
        examples = re.findall(
            rf"^  .*\bhoodlet {command}\b([^|>\n]*)", text.split("\nExample")[1].split("\n\n")[0], re.M
        )
        assert examples, command
        for example in examples:
            assert set(re.findall(r" (--?[a-zA-Z][\w-]*)", re.sub(r"'[^']*'?", "", example))) <= flags, example


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("raed t", "unknown command 'raed'; did you mean 'read'?"),
        ("frobnicate", "unknown command 'frobnicate'; see hoodlet --help"),
        ("--memory=1g read t", "the command comes first, before --memory; see hoodlet --help"),
        ("read t --colums a", "unknown flag --colums; did you mean --columns?"),
        ("read t -limit 3", "unknown flag -limit; did you mean --limit?"),
        ("read t -limit=3", "unknown flag -limit; did you mean --limit?"),
        ("read t --verbos", "unknown flag --verbos; did you mean --verbose?"),
        ("read t --password=hunter2", "read has no flag --password; see hoodlet read --help"),
        ("read t --brokers b", "read has no flag --brokers; see hoodlet read --help"),
        ("read t -X a=b", "read has no flag -X; see hoodlet read --help"),
        ("read t --hoodie.a=1", "unknown flag --hoodie.a; give keys as -o hoodie.a=VALUE"),
        ("read t --limit", "--limit needs a value; see hoodlet read --help"),
        ("read t --columns --meta", "--columns needs a value; see hoodlet read --help"),
        ("read t --limit -1", "--limit must be at least 0, not -1"),
        ("read t --meta=maybe", "--meta must be one of true|false, not 'maybe'"),
        ("read t -o hunter2", "-o takes KEY=VALUE"),
        ("read t -o subscirbe=x", "unknown option subscirbe; did you mean subscribe?"),
        ("read t --config absent", "cannot open absent: No such file or directory"),
        ("read", "read needs TABLE; see hoodlet read --help"),
        ("read t 'x\x1b[2J\ny'", r"unexpected argument 'x\x1b[2J\ny'; see hoodlet read --help"),
    ],
)
def test_wrong_usage_gets_one_line_and_status_2(hoodlet, arguments, message):
    result = hoodlet.run(*shlex.split(arguments), status=2)
    assert (result.stdout, result.stderr) == ("", f"error: {message}\n")


def test_flags_beat_keys_which_beat_the_file_in_any_order(hoodlet, rides, tmp_path):
    (tmp_path / "job.properties").write_text(f"limit=1\npath={rides}\n")
    file = ("--config", "job.properties")
    assert len(hoodlet.jsonl("read", *file)) == 1
    assert len(hoodlet.jsonl("read", "-olimit=2", *file)) == 2
    assert len(hoodlet.jsonl("read", "--limit=3", "-o", "limit=2", *file)) == 3
    assert "elsewhere" in hoodlet.run("read", "elsewhere", *file, status=1).stderr


def test_a_value_in_the_file_that_is_overridden_need_not_be_valid(hoodlet, rides, tmp_path):
    (tmp_path / "job.properties").write_text("limit=many\nhoodie.table.cdc.enabled=true\n")
    (tmp_path / "later.properties").write_text("limit=2\n")
    read, no_cdc = ("read", rides, "--config", "job.properties"), ("-o", "hoodie.table.cdc.enabled=false")
    assert "job.properties: limit" in hoodlet.run(*read, *no_cdc, status=2).stderr
    assert "job.properties: hoodie.table.cdc.enabled" in hoodlet.run(*read, "--limit", 1, status=2).stderr
    assert len(hoodlet.jsonl(*read, *no_cdc, "--limit", 1)) == 1
    assert len(hoodlet.jsonl(*read, *no_cdc, "--config", "later.properties")) == 2


def test_two_dashes_end_the_flags(hoodlet, rides, tmp_path):
    (tmp_path / "--help").symlink_to(rides)
    assert hoodlet.run("read", "--limit", 1, "--columns", "tags", "--", "--help").stdout.startswith('{"tags":[')


def test_a_repeated_flag_is_pointed_out(hoodlet, rides):
    result = hoodlet.run("read", rides, "--limit", 5, "--limit", 0)
    assert (result.stdout, result.stderr) == ("", "warning: --limit is given more than once; only the last counts\n")


def test_keys_without_effect_are_reported_without_their_values(hoodlet, tmp_path):
    (tmp_path / "job.properties").write_text("spark.master=hunter2\nmy.token=hunter2\nspark.serializer=x\n")
    note = "spark.master, spark.serializer are unneeded: there is no Spark and no JVM\n"
    warning = "warning: my.token is ignored: unknown option\n"
    assert hoodlet.run("options", "--config", "job.properties").stderr == note + warning
    assert hoodlet.run("options", "--config", "job.properties", "--quiet").stderr == warning


def test_real_jobs_lose_no_setting_that_hudi_or_spark_would_use(hoodlet, shared):
    jobs = sorted(shared.glob("pipelines/*/job.properties"))
    warnings = "".join(hoodlet.run("options", "--quiet", "--config", job).stderr for job in jobs)
    assert warnings == "warning: hoodie.write.async is ignored: unknown option\n"


def test_a_data_file_given_as_settings_is_refused_unread(hoodlet, tmp_path):
    (tmp_path / "rows.csv").write_text("".join(f"{number},private\n" for number in range(1001)))
    result = hoodlet.run("options", "--config", "rows.csv", status=2)
    assert result.stderr == "error: rows.csv: it has more than 1000 keys; is it a properties file?\n"


def test_options_tells_what_becomes_of_a_key(hoodlet):
    rows = {row["key"]: row for row in hoodlet.jsonl("options")}
    assert (rows["subscribe"]["status"], rows["subscribe"]["flag"]) == ("honoured", "--topic")
    assert rows["hoodie.upsert.shuffle.parallelism"]["status"] == "unneeded"
    assert rows["hoodie.table.cdc.enabled"]["status"] == "refused"
    assert rows["hoodie.metrics.jmx.port"]["status"] == "ignored"
    assert [row["key"] for row in hoodlet.jsonl("options", "JMX")] == [
        "hoodie.metrics.jmx.host",
        "hoodie.metrics.jmx.port",
    ]
    assert [row["status"] for row in hoodlet.jsonl("options", "spark.serializer")] == ["unneeded"]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_pipe_gets_every_row_once_as_json(hoodlet, rides, threads):
    lines = hoodlet.run("read", rides, "--threads", threads).stdout.split("\n")[:-1]
    wanted = (json.dumps(expected_row(number), ensure_ascii=False, separators=(",", ":")) for number in range(ROWS))
    assert sorted(lines) == sorted(wanted)


def test_csv_reads_back(hoodlet, rides):
    text = hoodlet.run("read", rides, "--output", "csv", "--columns", "id,text").stdout
    wanted = [{"id": str(number), "text": expected_row(number)["text"] or ""} for number in range(ROWS)]
    assert by_id(csv.DictReader(io.StringIO(text))) == wanted


@pytest.mark.parametrize("limit", [0, ROWS])
@pytest.mark.parametrize(
    ("output", "parse"), [("parquet", pq.read_table), ("arrow", lambda data: pa.ipc.open_stream(data).read_all())]
)
def test_binary_formats_read_back(rides, output, parse, limit):
    result = run_to(subprocess.PIPE, "read", rides, "--output", output, "--limit", limit)
    columns = parse(pa.BufferReader(result.stdout))
    assert columns.column_names == list(expected_row(0))
    assert by_id(columns.to_pylist()) == [expected_row(number) for number in range(limit)]


def test_columns_and_meta_choose_what_is_read(hoodlet, rides):
    def names(*flags):
        return list(hoodlet.jsonl("read", rides, "--limit", 1, *flags)[0])

    assert names("--meta") == [*META, "id", "text", "fare", "tags"]
    assert names("--columns", f"Fare, {META[0]},id,fare") == ["fare", META[0], "id"]
    assert names("--columns", f"id,{META[2]}", "--meta") == [*META, "id"]
    refusal = hoodlet.run("read", rides, "--columns", "id,price", status=2).stderr
    assert refusal == "error: the table has no column 'price'; it has id, text, fare, tags\n"


@pytest.mark.parametrize("limit", [0, 129, 30_001, ROWS + 1])
def test_a_limit_is_exact(hoodlet, rides, limit):
    ids = [row["id"] for row in hoodlet.jsonl("read", rides, "--columns", "id", "--limit", limit, "--threads", 3)]
    assert len(set(ids)) == len(ids) == min(limit, ROWS)


def test_a_damaged_file_fails_the_read_unless_a_limit_stops_before_it(hoodlet, table):
    damaged = next((lay_out_table(table) / "p2").glob("*.parquet"))
    damaged.write_bytes(damaged.read_bytes()[:-100])
    assert damaged.name in hoodlet.run("read", table, "--threads", 3, status=1).stderr
    assert len(hoodlet.jsonl("read", table, "--limit", 5)) == 5


@pytest.mark.parametrize("output", ["table", "jsonl", "csv", "parquet", "arrow"])
def test_a_closed_pipe_ends_quietly_and_a_full_disk_does_not(rides, output):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        closed = run_to(pipe, "read", rides, "--output", output, "--threads", 3)
    assert (closed.returncode, closed.stderr) == (0, b"")
    with Path("/dev/full").open("wb") as disk:
        full = run_to(disk, "read", rides, "--output", output, "--threads", 3)
    assert (full.returncode, full.stderr) == (1, b"error: cannot write the output: No space left on device\n")


@pytest.mark.parametrize("width", [12, 41, 80, 200])
def test_a_terminal_gets_a_table_that_fits_and_lines_up(rides, width):
    status, shown = on_terminal("read", rides, width=width)
    box = [line for line in shown.splitlines() if line[0] in "┌│├└"]
    widths = {sum(1 + (unicodedata.east_asian_width(letter) == "W") for letter in line) for line in box}
    assert status == 0
    assert len(widths) == 1
    assert widths.pop() <= width
    assert len(box) == 3 + 40 + 1 + 1
    assert "80,000 rows, 40 shown" in shown
    assert "\x1b" not in shown


def test_a_terminal_gets_colour_unless_it_declines(rides):
    assert "\x1b[1mid\x1b[0m" in on_terminal("read", rides, "--limit", 1, NO_COLOR="")[1]
    assert "\x1b" not in on_terminal("read", rides, "--limit", 1, NO_COLOR="", TERM="dumb")[1]


def test_a_terminal_is_spared_binary_output(rides):
    status, shown = on_terminal("read", rides, "--output", "parquet")
    assert (status, shown) == (
        2,
        "error: parquet output is binary; send it to a file or a pipe, as in > rows.parquet\n",
    )
