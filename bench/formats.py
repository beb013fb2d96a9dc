"""The same trips as JSON, delimited text and Avro, into the same kind of table."""

from bench import trips
from bench.ingest import APPEND, RECORDS, RECORDS_PER_COMMIT, TABLE_OPTIONS
from bench.measure import Cost, cost_of_command
from bench.report import markdown_table
from bench.rig import Rig
from harness.hoodlet import Hoodlet, command_line
from harness.rows import Row
from harness.spark import as_text

FORMATS = ("json", "delimited", "avro")


def measure(rig: Rig, name: str, records: int) -> tuple[Cost, list[Row]]:
    """The cost, and a digest of the table."""
    hoodlet = Hoodlet(rig.root)
    topic = trips.fill_topic(rig, records, None, "--format", name)
    schema = hoodlet.run("generate", "trips", "--format", name, "--print-schema").stdout
    flags = ["--brokers", topic.brokers, "--topic", topic.name, "--format", name, "--schema", schema]
    flags += ["--until-caught-up", "--max-offsets-per-trigger", str(rig.scaled(RECORDS_PER_COMMIT))]
    for key, value in as_text({**TABLE_OPTIONS, **APPEND.options}).items():
        flags += ["-o", f"{key}={value}"]
    table = f"formats-{name}"
    cost = rig.median(name, lambda: cost_of_command(command_line("ingest", rig.empty_folder(table), *flags)))
    rig.kafka.delete_topic(topic.name)
    return cost, hoodlet.sql(f"select count(*) as n, sum(hash({trips.COLUMNS})) as hash from t", t=table)


def compare(rig: Rig) -> str:
    records = rig.scaled(RECORDS)
    results = {name: measure(rig, name, records) for name in FORMATS}
    json_cost, expected = results["json"]
    for name, (_, digest) in results.items():
        if digest != expected or digest[0]["n"] != records:
            raise AssertionError(f"{name} gave {digest} for {records:,} trips, and JSON {expected}")
    rows = [
        [name, f"{round(records / cost.cpu_s, -2):,.0f}", f"{json_cost.cpu_s / cost.cpu_s:.2f}x"]
        for name, (cost, _) in results.items()
    ]
    table = markdown_table(["", "Records per CPU-second", "Against JSON"], rows)
    return f"### Message formats\n\n{records:,} trips, appended. The tables hold the same rows.\n\n{table}"
