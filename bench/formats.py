"""The same trips as JSON, delimited text and Avro, into the same kind of table."""

from bench import trips
from bench.ingest import APPEND, RECORDS, RECORDS_PER_COMMIT, TABLE_OPTIONS
from bench.measure import Cost, cost_of_command, median_cost
from bench.report import markdown_table
from bench.rig import Rig
from harness.hoodlet import Hoodlet, command_line
from harness.rows import Row
from harness.spark import as_text

FORMATS = ("json", "delimited", "avro")


def prepare(rig: Rig, name: str, records: int) -> tuple[str, list[str]]:
    """Fills a topic, and gives its name and the flags that read it."""
    topic = trips.fill_topic(rig, records, None, "--format", name)
    schema = Hoodlet(rig.root).run("generate", "trips", "--format", name, "--print-schema").stdout
    flags = ["--brokers", topic.brokers, "--topic", topic.name, "--format", name, "--schema", schema]
    flags += ["--until-caught-up", "--max-offsets-per-trigger", str(rig.scaled(RECORDS_PER_COMMIT))]
    for key, value in as_text({**TABLE_OPTIONS, **APPEND.options}).items():
        flags += ["-o", f"{key}={value}"]
    return topic.name, flags


def measure(rig: Rig, records: int) -> dict[str, tuple[Cost, list[Row]]]:
    """Each format's cost, and a digest of its table. They take turns, as they differ less than a machine drifts."""
    jobs = {name: prepare(rig, name, records) for name in FORMATS}
    costs: dict[str, list[Cost]] = {name: [] for name in FORMATS}
    for _round in range(1 + rig.runs):
        for name, (_, flags) in jobs.items():
            costs[name].append(cost_of_command(command_line("ingest", rig.empty_folder(f"formats-{name}"), *flags)))
    for topic, _ in jobs.values():
        rig.kafka.delete_topic(topic)
    digest = f"select count(*) as n, sum(hash({trips.COLUMNS})) as hash from t"
    return {
        name: (median_cost(costs[name][1:]), Hoodlet(rig.root).sql(digest, t=f"formats-{name}")) for name in FORMATS
    }


def compare(rig: Rig) -> str:
    records = rig.scaled(RECORDS)
    results = measure(rig, records)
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
