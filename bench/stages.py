"""Where the CPU time of a workload goes, by perf's samples of each thread's stack."""

import shutil
import subprocess
from collections import Counter

from bench.ingest import APPEND, BUCKET_UPSERT, COW_UPSERT, SIMPLE_UPSERT, Ingestion
from bench.report import markdown_table
from bench.rig import Rig

WORKLOADS = {"Append": APPEND, "Bucket": BUCKET_UPSERT, "Simple": SIMPLE_UPSERT, "Copy-on-write": COW_UPSERT}
# A sample counts for the innermost of these functions on its stack.
STAGES = {
    "Loading the program": ["_dl_start", "_dl_init"],
    "Fetching: socket, checksum, framing": ["hl_fetcher_receive", "hl_direct_fetch_receive", "hl_round_pick"],
    "Decoding JSON": ["hl_track_prepare", "hl_json_shape_read"],
    "Keys and partitions": ["hl_row_keys_fill"],
    "Routing: the index, copying rows": ["hl_index_route"],
    "Merging: settling, reading files": ["hl_merge_open", "hl_merge_next", "hl_settle", "hl_parquet_reader_next"],
    "Encoding Parquet": ["hl_parquet_writer_add", "hl_parquet_writer_finish", "hl_chunk_add", "hl_chunk_end_page"],
    "Compressing pages": ["hl_zstd_page"],
    "Encoding logs": ["hl_log_append_rows", "hl_avro_encode"],
    "Writing and syncing files": ["write_output", "hl_output_finish_among", "finish_and_close", "local_begin", "put"],
}
REST = "The rest"
LIBRARIES = {"Of all that, in the kernel": "[kernel.", "Of all that, in zstd": "libzstd"}
STAGE_OF = {function: stage for stage, functions in STAGES.items() for function in functions}


def shares(rig: Rig, ingestion: Ingestion, perf: str) -> dict[str, float]:
    topic = ingestion.fill_topic(rig)
    samples = str(rig.root / "perf.data")
    recording = [perf, "record", "--quiet", "--freq=1000", "--call-graph=dwarf,16384", f"--output={samples}"]
    ingestion.run_hoodlet(rig, topic)
    ingestion.run_hoodlet(rig, topic, launcher=recording)
    rig.kafka.delete_topic(topic.name)
    listing = subprocess.check_output([perf, "script", "-i", samples, "-F", "ip,sym,dso", "--no-inline"], text=True)
    stacks = [
        [line.split() for line in stack.strip().splitlines()]
        for stack in listing.strip().split("\n\n")
        if stack.strip()
    ]
    counts: Counter[str] = Counter()
    for frames in stacks:
        functions = (frame[1].partition(".")[0] for frame in frames)
        counts[next((STAGE_OF[each] for each in functions if each in STAGE_OF), REST)] += 1
        counts.update(name for name, library in LIBRARIES.items() if library in frames[0][-1])
    return {name: counts[name] / len(stacks) for name in [*STAGES, REST, *LIBRARIES]}


def run(rig: Rig) -> str:
    title = "### Each stage's share of the CPU"
    perf = shutil.which("perf")
    if not perf:
        return f"{title}\n\nSkipped: perf is not installed."
    columns = [shares(rig, ingestion, perf) for ingestion in WORKLOADS.values()]
    rows = [[name, *(f"{column[name]:.0%}" for column in columns)] for name in columns[0]]
    return f"{title}\n\n{markdown_table(['', *WORKLOADS], rows)}"
