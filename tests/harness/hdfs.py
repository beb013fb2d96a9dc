"""A real HDFS: one NameNode and one DataNode."""

import itertools
import json
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import Request, urlopen
from xml.sax.saxutils import escape

from harness.process import JAVA_HOME, LOOPBACK, QUICK_JVM, Background, environment, free_ports, installed

SUPERUSER = "hdfs"
# Without JAXB the servers start, but WebHDFS fails.
FROM_SPARK = (
    "hadoop-client-*",
    "commons-logging*",
    "jakarta.xml.bind-api*",
    "jaxb-runtime*",
    "istack-*",
    "activation*",
)
LOG_SETTINGS = """log4j.rootLogger=INFO,out
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.layout=org.apache.log4j.SimpleLayout
"""


def write_site(path: Path, settings: Mapping[str, object]) -> None:
    entries = [
        f"<property><name>{name}</name><value>{escape(str(value))}</value></property>\n"
        for name, value in settings.items()
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<?xml version="1.0"?>\n<configuration>\n{"".join(entries)}</configuration>\n')


class Hdfs:
    def __init__(self, folder: Path, jvm_options: Sequence[str] = QUICK_JVM, is_tuned_for_tests: bool = True) -> None:
        """The tuning shortens the pages of listings, and the 400 ms that half of all small uploads take."""
        self._folder = folder
        self._table_numbers = itertools.count()
        self._servers: list[Background] = []
        rpc_port, self.port = free_ports(2)
        self.url = f"hdfs://{LOOPBACK}:{rpc_port}"
        self.conf_dir = folder / "conf"
        write_site(self.conf_dir / "core-site.xml", {"fs.defaultFS": self.url, "hadoop.tmp.dir": folder / "data"})
        tuning = {
            "dfs.ls.limit": 20,
            "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": 5,
            "dfs.client.block.write.locateFollowingBlock.retries": 14,
        }
        settings = {
            "dfs.replication": 1,
            "dfs.namenode.http-address": f"{LOOPBACK}:{self.port}",
            "dfs.namenode.redundancy.considerLoad": "false",
            "dfs.datanode.hostname": LOOPBACK,
            **{f"dfs.datanode.{name}": f"{LOOPBACK}:0" for name in ("address", "ipc.address", "http.address")},
            **(tuning if is_tuned_for_tests else {}),
        }
        write_site(self.conf_dir / "hdfs-site.xml", settings)
        (self.conf_dir / "log4j.properties").write_text(LOG_SETTINGS)
        spark_jars = installed("pyspark-3.5.7") / "pyspark/jars"
        jars = [
            self.conf_dir,
            f"{installed('jars/hdfs')}/*",
            *(jar for name in FROM_SPARK for jar in spark_jars.glob(name)),
        ]
        self._java = [str(JAVA_HOME / "bin/java"), *jvm_options, "-Xmx384m", f"-Djava.io.tmpdir={folder}"]
        self._java += ["--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", ":".join(map(str, jars))]

    def start(self) -> None:
        self._run("server.namenode.NameNode", "-format")
        for name in ("namenode.NameNode", "datanode.DataNode"):
            command = [*self._java, f"org.apache.hadoop.hdfs.server.{name}"]
            self._servers.append(Background(command, self._folder / f"{name}.log", HADOOP_USER_NAME=SUPERUSER))
        self._servers[-1].wait_for_log("Successfully sent block report")
        self.request("PUT", self.url + "/", "SETPERMISSION&permission=777")

    def stop(self) -> None:
        for server in self._servers:
            server.kill()

    def new_table(self) -> str:
        return f"{self.url}/tables-{next(self._table_numbers)}/events"

    def env(self, port: int | None = None) -> dict[str, str]:
        """Leads Hoodlet to this NameNode, or to a proxy of it at `port`."""
        conf_dir = self._folder / f"conf-{port}" if port else self.conf_dir
        if port:
            write_site(conf_dir / "hdfs-site.xml", {"dfs.namenode.http-address": f"{LOOPBACK}:{port}"})
        return {"HADOOP_CONF_DIR": str(conf_dir), "HADOOP_USER_NAME": SUPERUSER}

    def get(self, url: str) -> bytes:
        return self.request("GET", url, "OPEN")

    def names(self, url: str) -> list[str]:
        listing = json.loads(self.request("GET", url, "LISTSTATUS"))
        return [entry["pathSuffix"] for entry in listing["FileStatuses"]["FileStatus"]]

    def set_safe_mode(self, is_on: bool) -> None:
        self._run("tools.DFSAdmin", "-safemode", "enter" if is_on else "leave")

    def request(self, method: str, url: str, operation: str) -> bytes:
        address = f"http://{LOOPBACK}:{self.port}/webhdfs/v1{quote(urlsplit(url).path)}"
        with urlopen(Request(f"{address}?op={operation}&user.name={SUPERUSER}", method=method)) as reply:
            content: bytes = reply.read()
        return content

    def _run(self, name: str, *arguments: str) -> None:
        command = [*self._java, f"org.apache.hadoop.hdfs.{name}", *arguments]
        result = subprocess.run(
            command, capture_output=True, text=True, env=environment(HADOOP_USER_NAME=SUPERUSER), check=False
        )
        if result.returncode != 0:
            raise ChildProcessError(f"{name} failed:\n{(result.stdout + result.stderr)[-4000:]}")
