"""The status page, in a real browser."""

from contextlib import closing

from harness.browser import Browser
from harness.monitor import Monitor
from harness.streaming import numbered

MARKUP = "<img src=x onerror=alert(1)>"


def tiles(browser):
    return dict(zip(browser.texts("#tiles h2"), browser.texts("#tiles strong"), strict=True))


def kib(size):
    return f"{size / 1024:.{size < 99.95 * 1024:d}f} KiB" if size >= 1024 else f"{size} B"


def test_the_page_shows_the_tables_figures_and_users_text_as_text(hoodlet, kafka, topic, table, tmp_path):
    shared = f"brokers={kafka.brokers}\nschema=id string, ts long, v string\nkey=id\norder-by=ts\ntrigger=100ms\n"
    secrets = "kafka.sasl.password=sesame\nfs.s3a.secret.key=sesame\ngroup=${GROUP}\n"
    own = f"topic={topic}\npath={table}\ntype=mor\npartition-by=v\ndead-letters=dead\n"
    (tmp_path / "events.properties").write_text(shared + secrets + own)
    (tmp_path / "<b>lost.properties").write_text(f"{shared}topic=missing\npath=other\n")
    files = ("events.properties", "<b>lost.properties")
    kafka.produce(topic, [*numbered("a", 1200), {"id": "b", "ts": 1, "v": MARKUP}, {"id": "c", "ts": MARKUP}])
    monitor = Monitor(hoodlet.spawn("run", *files, "--metrics", 0, env={"GROUP": "sesame"}))
    monitor.wait_for({f"committed_offset{{topic={topic},partition=0}}": 1202})
    kafka.produce(topic, [row | {"ts": 2} for row in numbered("a", 100)])
    monitor.wait_for({f"committed_offset{{topic={topic},partition=0}}": 1302})
    (described,) = hoodlet.jsonl("describe", table)
    monitor.wait_for({"log_backlog_bytes": described["log_bytes"]})
    monitor.wait_for_state("failed", "<b>lost")
    monitor.running.wait_until(lambda: len(monitor.status()["events"]["history"]) > 2, "samples")

    with closing(Browser(tmp_path)) as browser:
        browser.open(monitor.url)
        browser.set_screen(1280)
        browser.wait_for_text("#trouble", "Failed: topic missing does not exist")
        assert browser.texts("#pipelines td")[:2] == ["<b>lost", "failed"]
        assert tiles(browser)["Lag"] == "–"
        browser.click('a[href="#pipeline=events"]')
        browser.wait_for_text("h1", "events")

        shown = tiles(browser)
        assert (shown["Messages"], shown["Dead letters"], shown["Lag"]) == ("1,302", "1", "0")
        assert shown["Table"] == kib(described["base_bytes"] + described["log_bytes"])
        assert browser.texts("#files tbody tr") == [
            f"{group['partition']}\t\n\t{kib(group['base_bytes'])}\t1\t1\t{kib(group['log_bytes'])}\t{group['log_files']}"
            for group in hoodlet.jsonl("files", table)
        ]
        assert browser.texts("#files td:first-child") == [MARKUP, "x"]
        instants = [each["instant"] for each in hoodlet.timeline(table)]
        assert browser.texts("#instants code") == instants[::-1]
        assert len(browser.texts("#lanes .block")) == len(browser.texts("#stages .spot")) == len(instants)
        assert len(browser.texts("#rates polyline, #lag polyline")) == 3
        assert browser.texts("#partitions td")[:2] == [f"{topic}-0", "1,302"]
        (reason,) = browser.texts("#dead-letters td:last-child")
        assert "offset 1201" in reason
        assert MARKUP in reason
        assert browser.texts("main img") == []
        hidden = [row.split("\t")[0] for row in browser.texts("#settings tr") if row.endswith("\thidden")]
        assert hidden == ["fs.s3a.secret.key", "group", "kafka.sasl.password"]
        assert "sesame" not in monitor.get("/status.json")[1] + monitor.get("/metrics")[1]

        browser.set_screen(360, scheme="dark")
        fits = "document.documentElement.scrollWidth <= innerWidth && innerWidth == 360"
        monitor.running.wait_until(lambda: browser.evaluate(fits), "the narrow layout")
        urls = [each["params"]["request"]["url"] for each in browser.events if "request" in each["params"]]
        assert {url[: len(monitor.url)] for url in urls} == {monitor.url}
        assert [
            each for each in browser.events if each["method"] in ("Runtime.exceptionThrown", "Log.entryAdded")
        ] == []

        monitor.running.kill()
        browser.wait_for_text("#offline", "Hoodlet does not answer")
