"""What keeping Hudi's metadata table adds to the cost of ingestion."""

from dataclasses import replace

from bench import ingest, trips
from bench.measure import MIB
from bench.report import markdown_table
from bench.rig import Rig

WORKLOADS = {"append": ingest.APPEND, "upsert-simple": ingest.SIMPLE_UPSERT}
STATISTICS = {"hoodie.metadata.enable": True, "hoodie.metadata.index.column.stats.enable": True}
INDEXES = {
    "None": {},
    "Files and statistics": STATISTICS,
    "Those and the record index": STATISTICS | {"hoodie.metadata.record.index.enable": True},
}


def measure(rig: Rig, name: str, workload: ingest.Ingestion) -> list[list[str]]:
    topic = workload.fill_topic(rig)
    costs, tables = {}, []
    for number, (indexes, options) in enumerate(INDEXES.items()):
        outcome = replace(workload, options={**workload.options, **options}).with_hoodlet(rig, topic)
        assert outcome.table
        costs[indexes] = outcome.cost
        tables.append(outcome.table.rename(f"{outcome.table}-{number}"))
    if rig.with_check:
        with rig.start_spark() as spark:
            expected = trips.expected_digest(spark, topic)
            for table in tables:
                trips.check_table(spark, table, expected, topic.schema)
    rig.kafka.delete_topic(topic.name)
    return [
        [
            f"`{name}`",
            indexes,
            f"{round(topic.records / cost.cpu_s, -2):,.0f}",
            f"{cost.cpu_s / costs['None'].cpu_s - 1:+.0%}",
            f"{cost.peak_bytes / MIB:,.0f}",
        ]
        for indexes, cost in costs.items()
    ]


def run(rig: Rig) -> str:
    rows = [row for name, workload in WORKLOADS.items() for row in measure(rig, name, workload)]
    table = markdown_table(["Workload", "Indexes", "Records per CPU-second", "CPU time", "Peak memory, MiB"], rows)
    checked = "Java Hudi found the expected rows in each table." if rig.with_check else "The rows were not checked."
    return f"### Keeping the metadata table\n\n{checked}\n\n{table}"
