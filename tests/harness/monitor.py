"""What `--metrics` serves, and a real Prometheus to scrape it."""

import json
import re
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from harness.process import LOOPBACK, Background, debian_program, free_ports


def get(port: int, target: str, method: str = "GET") -> tuple[int, str]:
    with closing(HTTPConnection(LOOPBACK, port, timeout=120)) as connection:
        connection.request(method, target)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def promtool(*arguments: str | Path, stdin: str = "") -> None:
    command = [debian_program("usr/bin/promtool"), *arguments]
    result = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


class Monitor:
    """The server of a command that was started with `--metrics 0`."""

    def __init__(self, running: Background) -> None:
        self.running = running
        pattern = re.compile(r"the status page is at http://127\.0\.0\.1:(\d+)/")
        self.port = int(running.wait_until(lambda: pattern.search(running.log), "the status page")[1])
        self.url = f"http://{LOOPBACK}:{self.port}/"

    def get(self, target: str, method: str = "GET") -> tuple[int, str]:
        return get(self.port, target, method)

    def metrics(self, pipeline: str = "events") -> dict[str, float]:
        """Those of the process and of one pipeline, without `hoodlet_`, quotes and the pipeline's label."""
        samples = (line.rsplit(" ", 1) for line in self.get("/metrics")[1].splitlines() if not line.startswith("#"))
        own = re.compile(f'pipeline="{re.escape(pipeline)}",?')
        return {
            own.sub("", name).removeprefix("hoodlet_").removesuffix("{}").replace('"', ""): float(value)
            for name, value in samples
            if own.search(name) or "pipeline=" not in name
        }

    def wait_for(self, wanted: dict[str, float], pipeline: str = "events") -> dict[str, float]:
        """Returns all metrics of the first scrape that has these."""
        seen: dict[str, float] = {}

        def has_wanted() -> bool:
            seen.update(self.metrics(pipeline))
            return wanted.items() <= seen.items()

        try:
            self.running.wait_until(has_wanted, str(wanted))
        except TimeoutError as error:
            error.add_note(f"last seen: { {name: seen.get(name) for name in wanted} }")
            raise
        return seen

    def status(self) -> dict[str, Any]:
        """Each pipeline of /status.json, by its name."""
        return {each["name"]: each for each in json.loads(self.get("/status.json")[1])["pipelines"]}

    def wait_for_state(self, state: str, pipeline: str = "events") -> Any:
        def if_in_state() -> Any:
            found = self.status()[pipeline]
            return found if found["state"] == state else None

        return self.running.wait_until(if_in_state, f"{pipeline} to be {state}")


class Prometheus:
    def __init__(self, folder: Path, target_port: int, rules: Path) -> None:
        scrape = {"job_name": "hoodlet", "static_configs": [{"targets": [f"{LOOPBACK}:{target_port}"]}]}
        settings = {"global": {"scrape_interval": "1s"}, "rule_files": [str(rules)], "scrape_configs": [scrape]}
        (folder / "prometheus.yml").write_text(json.dumps(settings))
        (self.port,) = free_ports(1)
        flags = [
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            f"--web.listen-address={LOOPBACK}:{self.port}",
        ]
        self.running = Background([debian_program("usr/bin/prometheus"), *flags], folder / "prometheus.log")

    def wait(self) -> None:
        self.running.wait_for_log("Server is ready to receive web requests")

    def query(self, expression: str) -> list[float]:
        reply = json.loads(get(self.port, f"/api/v1/query?{urlencode({'query': expression})}")[1])
        assert reply["status"] == "success", (expression, reply)
        return [float(series["value"][1]) for series in reply["data"]["result"]]

    def close(self) -> None:
        self.running.kill()
