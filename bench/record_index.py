"""A query for one key, with and without the record index, beside a full scan."""

from bench import trips
from bench.query import make_queries, time_program
from bench.report import markdown_table
from bench.rig import Rig, progress
from harness.hoodlet import Hoodlet, command_line

ROWS = 10_000_000
KEYS = 5
WITHOUT_INDEX = ("-o", "hoodie.metadata.enable=false")


def run(rig: Rig) -> str:
    table = rig.empty_folder("record-index")
    count = rig.scaled(ROWS)
    trips.load(table, count, "--type", "cow", "--op", "bulk_insert", "--index", "record")
    hoodlet = Hoodlet(rig.root)
    if "record_index" not in hoodlet.jsonl("describe", table)[0]["metadata_indexes"]:
        raise AssertionError(f"{table} has no record index")
    keys = [row["uuid"] for row in hoodlet.sql(f"select uuid from t order by hash(uuid) limit {KEYS}", t=table)]
    look_ups = [make_queries(key)[-1].statement for key in keys]
    for statement in look_ups:
        found = hoodlet.sql(statement, trips=table)
        if len(found) != 1 or found != hoodlet.sql(statement, *WITHOUT_INDEX, trips=table):
            raise AssertionError(f"{statement} gives {found} with the record index")

    def seconds(statements: list[str], *flags: str) -> tuple[float, float]:
        times = [time_program(command_line("sql", "-t", f"trips={table}", *flags), "", each) for each in statements]
        return sum(once for once, _ in times) / len(times), sum(each for _, each in times) / len(times)

    progress("Querying")
    scan = seconds([make_queries(keys[0])[0].statement])
    figures = {
        "Full scan": scan,
        "One key, by the record index": seconds(look_ups),
        "One key, by bloom filters": seconds(look_ups, *WITHOUT_INDEX),
    }
    rows = [
        [name, *(f"{own * 1000:,.0f} ({full / own:.1f}x)" for own, full in zip(times, scan, strict=True))]
        for name, times in figures.items()
    ]
    report = markdown_table(["Milliseconds", "A new process", "Running"], rows)
    return f"### One key with the record index\n\n{count:,} trips.\n\n{report}"
