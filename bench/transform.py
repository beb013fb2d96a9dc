"""What `--sql` adds to the cost of an append."""

from dataclasses import replace

from bench import ingest, trips
from bench.measure import MIB
from bench.report import markdown_table
from bench.rig import Rig

# Each keeps every column and nearly every row, so that a smaller table cannot hide its cost. Spark spells them alike.
STATEMENTS = {
    "Filter and projection": f"select {trips.COLUMNS} from source where fare > 2.6 and status <> 'lost'",
    "The same, and two derived columns": "select "
    + trips.COLUMNS.replace("fare", "fare * 2 as fare").replace("status", "upper(status) as status")
    + " from source where fare > 2.6 and status <> 'lost'",
}


def run(rig: Rig) -> str:
    topic = trips.fill_topic(rig, rig.scaled(ingest.RECORDS), None)
    outcomes = {}
    for number, (name, statement) in enumerate({"No --sql": None, **STATEMENTS}.items()):
        options = {**ingest.APPEND.options, **({"sql": statement} if statement else {})}
        outcome = replace(ingest.APPEND, options=options).with_hoodlet(rig, topic)
        assert outcome.table
        outcomes[name] = (outcome.cost, outcome.table.rename(f"{outcome.table}-{number}"))
    rig.kafka.delete_topic(topic.name)

    plain_cost, plain_table = outcomes["No --sql"]
    checked = "The rows were not checked."
    if rig.with_check:
        with rig.start_spark() as spark:
            for name, statement in STATEMENTS.items():
                expected = spark.sql(f"{trips.DIGEST} from ({statement})", {}, source=plain_table)[0]
                trips.check_table(spark, outcomes[name][1], expected)
        checked = "Java Hudi found in each table the rows that Spark SQL gives for its statement."
    rows = [
        [
            name,
            f"{round(topic.records / cost.cpu_s, -2):,.0f}",
            f"{cost.cpu_s / plain_cost.cpu_s - 1:+.0%}",
            f"{cost.peak_bytes / MIB:,.0f}",
        ]
        for name, (cost, _) in outcomes.items()
    ]
    table = markdown_table(["", "Records per CPU-second", "CPU time", "Peak memory, MiB"], rows)
    return f"### Append through --sql\n\n{topic.records:,} trips. {checked}\n\n{table}"
