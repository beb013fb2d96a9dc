"""A standalone Spark master with two worker processes, of one core each, whose Python has the package under test."""

import sys
from pathlib import Path

from harness.process import LOOPBACK, QUICK_JVM, ROOT, Background, free_ports, installed
from harness.spark import RELEASES

# Two names for one address, since Spark speculates only on another host.
WORKER_HOSTS = (LOOPBACK, "localhost")
WORKERS = len(WORKER_HOSTS)


class SparkCluster:
    def __init__(self, folder: Path) -> None:
        pyspark = installed(f"pyspark-{RELEASES['1.2.0']}")
        self.folder = folder
        self.env = {
            "PYTHONPATH": f"{pyspark}:{ROOT / 'python'}:{ROOT / 'tests'}",
            "PYSPARK_PYTHON": sys.executable,
            "SPARK_HOME": str(pyspark / "pyspark"),
            "SPARK_SCALA_VERSION": "2.12",
            "SPARK_LOCAL_IP": LOOPBACK,
            "SPARK_LOCAL_DIRS": str(folder),
            "SPARK_DAEMON_JAVA_OPTS": " ".join(QUICK_JVM),
        }
        self.port, *self._page_ports = free_ports(2 + WORKERS)
        self.url = f"spark://{LOOPBACK}:{self.port}"
        self.daemons: list[Background] = []

    def _spawn(self, main_class: str, host: str, *arguments: str | Path) -> Background:
        number = len(self.daemons)
        command = [f"{self.env['SPARK_HOME']}/bin/spark-class", f"org.apache.spark.deploy.{main_class}"]
        place = ["--host", host, "--webui-port", str(self._page_ports[number])]
        self.daemons.append(Background([*command, *place, *arguments], self.folder / f"{number}.log", **self.env))
        return self.daemons[-1]

    def start(self) -> None:
        self._spawn("master.Master", LOOPBACK, "--port", str(self.port)).wait_for_log("New state: ALIVE")
        for number, host in enumerate(WORKER_HOSTS):
            folder = self.folder / f"worker-{number}"
            self._spawn("worker.Worker", host, "--cores", "1", "--memory", "3g", "--work-dir", folder, self.url)
        for worker in self.daemons[1:]:
            worker.wait_for_log("Successfully registered with master")

    def stop(self) -> None:
        """A worker that is told to end takes its executors along."""
        for daemon in reversed(self.daemons):
            daemon.terminate()
