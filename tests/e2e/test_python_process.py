"""The Python package as a guest in a process: beside other wheels, and under Ctrl-C."""

import signal
import sys
from contextlib import ExitStack

import duckdb
import pyarrow
import pytest

import hoodlet as hl
from harness.process import ROOT, Background


@pytest.fixture
def python(tmp_path):
    with ExitStack() as running:

        def start(script):
            child = Background([sys.executable, "-uc", script], tmp_path / "log", PYTHONPATH=str(ROOT / "python"))
            running.callback(child.kill)
            return child

        yield start


@pytest.mark.parametrize(
    "imports",
    [
        "import ssl, duckdb, polars, pyarrow.parquet, confluent_kafka; import hoodlet",
        "import hoodlet; hoodlet.sql('select 1'); import ssl, duckdb, polars, pyarrow.parquet, confluent_kafka",
        "import os, sys; sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL);"
        "import ssl, duckdb, polars, pyarrow.parquet; import hoodlet",
    ],
    ids=["theirs-first", "ours-first", "theirs-global"],
)
def test_its_libraries_do_not_clash_with_those_of_other_wheels(python, imports):
    child = python(f"""{imports}
hoodlet.write("t", duckdb.sql("select range as id from range(50000)"), key="id")
t = hoodlet.Table("t")
pyarrow.parquet.write_table(t.to_arrow(), "t.parquet")
print(t.sql("select sum(id)::bigint, version() from t").to_pylist()[0].values())
print(duckdb.sql("select sum(id), version() from t").fetchall()[0], polars.DataFrame(t)["id"].sum())
print(len(duckdb.sql("from t limit 3").fetchall()), pyarrow.parquet.read_metadata("t.parquet").created_by)
left_open = t.to_batches()
next(left_open)
""")
    assert child.wait() == 0, child.log
    assert child.log.splitlines() == [
        "dict_values([1249975000, 'v1.5.1'])",
        f"(1249975000, 'v{duckdb.__version__}') 1249975000",
        f"3 parquet-cpp-arrow version {pyarrow.__version__}",
    ]


def interrupt(python, call):
    """`call` never ends by itself. A thread says when it is in C, which it could not if the GIL were held."""
    child = python(f"""
import itertools, sys, threading, time, hoodlet, pyarrow as pa

def watch():
    while not any(frame.f_code.co_name == "call" and frame.f_locals["function"] in LONG_CALLS
                  for frame in sys._current_frames().values()):
        time.sleep(0.01)
    print("running")

LONG_CALLS = "hl_write", "hl_ingest", "hl_sql_execute"
threading.Thread(target=watch).start()
try:
    {call}
except KeyboardInterrupt:
    print("interrupted; threads:", sum(thread.name == "hoodlet" and (thread.join(60) or thread.is_alive())
                                       for thread in threading.enumerate()))
""")
    child.wait_for_log("running")
    return child


def finish(child):
    child.process.send_signal(signal.SIGINT)
    assert child.wait() == 0, child.log
    assert "interrupted; threads: 0" in child.log


def test_ctrl_c_ends_a_query(python):
    finish(interrupt(python, "hoodlet.sql('select max(hash(range)) from range(1000000000000000)')"))


def test_ctrl_c_ends_a_write_without_a_commit(python, table):
    hl.write(table, {"id": [1]}, key="id")
    endless = "(time.sleep(0.001) or pa.record_batch({'id': [n]}) for n in itertools.count())"
    reader = f"pa.RecordBatchReader.from_batches(pa.schema({{'id': pa.int64()}}), {endless})"
    finish(interrupt(python, f"hoodlet.write('events', {reader})"))
    hl.write(table, {"id": [-1]})
    assert sorted(hl.Table(table).to_arrow()["id"].to_pylist()) == [-1, 1]


def test_ctrl_c_commits_what_an_ingest_has_read(python, kafka, topic, table):
    kafka.produce(topic, [{"id": 1}])
    logs = "import logging; logging.basicConfig(level='INFO')"
    child = interrupt(
        python, f"{logs}; hoodlet.ingest('events', brokers='{kafka.brokers}', topic='{topic}', key='id', trigger='1h')"
    )
    child.wait_for_log("inferred schema")
    finish(child)
    assert hl.Table(table).to_arrow().to_pylist() == [{"id": 1}]
