"""The manual's commands and Python run as they are written, and its links and flags exist."""

import json
import re
import shutil
import subprocess
from contextlib import closing

import pytest

from harness.hoodlet import PROGRAM, Hoodlet
from harness.process import ROOT, environment

PAGES = {
    str(page.relative_to(ROOT)): page.read_text()
    for page in [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
}
# These need another server or Spark, or never end.
NEEDS_MORE = re.compile(
    r"s3a?://|hdfs://|thrift://|sync trips +#|--registry|--socket|--from-spark|--follow|demo --metrics"
    r"|readStream|\.spark"
)
PRELUDE = f"""
hoodlet() {{ case $1 in ingest | run) set -- "$@" --until-caught-up ;; esac; '{PROGRAM}' "$@"; }}
less() {{ cat; }}
"""


def examples(text):
    """The language and the runnable part of each block."""
    for language, block in re.findall(r"^```(sh|sql|python)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        parts = [block]
        if language == "sh":
            parts = re.findall(r"^(?:build/)?((?:hoodlet|mv) .*\n(?: .*\n)*)", block, re.MULTILINE)
        if code := "".join(part for part in parts if not NEEDS_MORE.search(part)):
            yield language, code


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with the files and tables that the manual speaks of, and what stands for its addresses and instants."""
    folder = tmp_path_factory.mktemp("manual")
    with closing(Hoodlet(folder)) as hoodlet:

        def generate(*arguments):
            return hoodlet.run("generate", *arguments).stdout

        change = {"op": "c", "before": None, "after": {"id": 1}, "source": {"connector": "postgresql", "lsn": 1}}
        topics = {"trips": generate("trips", "-n", 30), "orders": generate("orders"), "orders.avro": ""}
        topics |= {"dns": "10.0.0.1|example.org|20240301000000\n", "shop.public.customers": json.dumps(change)}
        for topic, lines in topics.items():
            (folder / f"{topic}.jsonl").write_text(lines)
        broker = hoodlet.spawn("broker", *(f"{topic}={topic}.jsonl" for topic in topics))
        address = broker.wait_until(lambda: re.search(r"(127\.0\.0\.1:\d+)\n", broker.log), "its address")[1]
        generate("orders", "--format", "avro", "--brokers", address, "--topic", "orders.avro")
        files = {
            "order.avsc": generate("orders", "--format", "avro", "--print-schema"),
            "job.properties": f"brokers={address}\ntopic=trips\nkey=uuid\norder-by=ts\n",
            "cluster.properties": f"brokers={address}\n",
            "trips.properties": "path=trips\ntopic=trips\n",
            "orders.properties": "path=orders\ntopic=orders\nkey=order_id\n",
            "cities.csv": "city,country\nchennai,IN\n",
            "report.sql": "select count(*) from trips;\n",
            **dict.fromkeys(["more.json", "cancelled.jsonl"], generate("trips", "-n", 3)),
        }
        for name, text in files.items():
            (folder / name).write_text(text)
        job = ["--config", "job.properties", "--partition-by", "city", "--type", "mor", "--max-offsets-per-trigger", 10]
        hoodlet.run("ingest", "trips", *job, "--until-caught-up")
        hoodlet.run("write", "trips", "-", "--dead-letters", "dead", stdin='{"uuid": "a", "ts": 1.5}\n')
        for name in ("march.csv", "april.csv.gz", "more.csv.gz", "more.parquet"):
            kind, packer = name.split(".")[1], "gzip" if name.endswith(".gz") else "cat"
            run_in_shell(folder, f"hoodlet read trips --output {kind} | {packer} > {name}")
        for copy in ("data/trips", "lake/trips"):
            shutil.copytree(folder / "trips", folder / copy)
        first, *_, last = hoodlet.commits("trips")
        yield (
            folder,
            {
                r"(localhost|kafka):9092|BROKERS": address,
                r"\bTABLE\b": "trips",
                "9464": "0",
                "20250131120500000": last,
                r"2025\d{13}|'2025-03-01 12:00:00'|2026-01-31": first,
            },
        )


def run_in_shell(folder, code, stdin=""):
    command = ["bash", "-e", "-o", "pipefail", "-c", PRELUDE + code]
    result = subprocess.run(
        command, cwd=folder, env=environment(), input=stdin.encode(), capture_output=True, check=False
    )
    assert result.returncode == 0, code + result.stderr.decode()


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if any(examples(text))])
def test_the_examples_run(desk, tmp_path, monkeypatch, page):
    template, replacements = desk
    for number, (language, written) in enumerate(examples(PAGES[page])):
        # One that begins by describing a table starts without any.
        is_new = re.match(r".*(--key|--schema|import)", written)
        folder = tmp_path / str(number)
        shutil.copytree(template, folder, ignore=shutil.ignore_patterns("trips") if is_new else None)
        code = written
        for pattern, replacement in replacements.items():
            code = re.sub(pattern, replacement, code)
        if language == "python":
            monkeypatch.chdir(folder)
            exec(code, {})
        elif language == "sql":
            run_in_shell(folder, "hoodlet sql -t trips", code)
        else:
            run_in_shell(folder, code)


def test_the_flags_exist(hoodlet):
    known = set(re.findall(r"--[a-z-]+", hoodlet.run("completions", "bash").stdout))
    for page in PAGES.keys() - {"docs/performance.md"}:  # It has the benchmarks' too.
        commands = "\n".join(re.findall(r"(?:^|`)(?:hoodlet |--)[^`\n]*", PAGES[page], re.MULTILINE))
        assert set(re.findall(r"--[a-z][a-z-]+", commands)) <= known, page


def test_the_links_lead_somewhere():
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (ROOT / page).parent / path if path else ROOT / page
            assert target.exists(), f"{page}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", name).replace(" ", "-") for name in headings], (
                    f"{page}: {anchor}"
                )
