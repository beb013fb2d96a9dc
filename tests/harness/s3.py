"""A real S3 server, SeaweedFS, and a client that looks into it without Hoodlet."""

import hashlib
import hmac
import itertools
import time
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

from harness.process import LOOPBACK, Background, environment, free_ports, installed
from harness.proxy import Reply, Request, forward

ACCESS_KEY = environment()["AWS_ACCESS_KEY_ID"]
SECRET_KEY = environment()["AWS_SECRET_ACCESS_KEY"]
BUCKET = "lake"


def signed_headers(method: str, host: str, path: str, query: str) -> dict[str, str]:
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    scope = f"{now[:8]}/us-east-1/s3/aws4_request"
    headers = {"host": host, "x-amz-content-sha256": "UNSIGNED-PAYLOAD", "x-amz-date": now}
    names = ";".join(headers)
    lines = [method, path, query, *(f"{name}:{value}" for name, value in headers.items()), "", names]
    digest = hashlib.sha256("\n".join([*lines, "UNSIGNED-PAYLOAD"]).encode()).hexdigest()
    key = f"AWS4{SECRET_KEY}".encode()
    for part in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{digest}"]:
        key = hmac.digest(key, part.encode(), "sha256")
    authorization = f"AWS4-HMAC-SHA256 Credential={ACCESS_KEY}/{scope}, SignedHeaders={names}, Signature={key.hex()}"
    return headers | {"authorization": authorization}


class S3:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._table_numbers = itertools.count()
        self._server: Background | None = None
        self.port = 0

    def start(self) -> None:
        ports = iter(free_ports(8))
        roles = ("master", "volume", "filer", "s3")
        numbers = {f"-{role}.port{kind}": next(ports) for role in roles for kind in ("", ".grpc")}
        self.port = numbers["-s3.port"]
        flags = [f"-dir={self._folder}", f"-ip={LOOPBACK}", f"-ip.bind={LOOPBACK}", "-master.telemetry=false"]
        flags += ["-master.volumeSizeLimitMB=1024", "-volume.max=64", "-s3", "-s3.port.iceberg=0"]
        flags += [f"{flag}={port}" for flag, port in numbers.items()]
        self._server = Background([installed("seaweedfs") / "bin/weed", "server", *flags], self._folder / "s3.log")

        def takes_objects() -> bool:
            try:
                self.send("PUT", f"/{BUCKET}")
                return self.send("PUT", f"/{BUCKET}/ready", b"yes").status == 200
            except OSError:
                return False

        self._server.wait_until(takes_objects, "S3")

    def stop(self) -> None:
        if self._server is not None:
            self._server.kill()

    def new_table(self) -> str:
        return f"s3a://{BUCKET}/tables-{next(self._table_numbers)}/events"

    def env(self, port: int | None = None) -> dict[str, str]:
        """Leads Hoodlet to this server, or to a proxy of it at `port`."""
        return {"AWS_ENDPOINT_URL": f"http://{LOOPBACK}:{port or self.port}"}

    def spark_settings(self, port: int | None = None) -> dict[str, object]:
        settings = {
            "endpoint": f"http://{LOOPBACK}:{port or self.port}",
            "path.style.access": True,
            "access.key": ACCESS_KEY,
            "secret.key": SECRET_KEY,
            "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        }
        return {f"spark.hadoop.fs.s3a.{name}": value for name, value in settings.items()}

    def get(self, url: str) -> bytes:
        return self._succeed("GET", self._key(url))

    def names(self, url: str) -> list[str]:
        prefix = f"{self._key(url)}/"
        listing = ElementTree.fromstring(self._succeed("GET", "", query=f"prefix={quote(prefix, safe='')}"))
        return [(key.text or "").removeprefix(prefix) for key in listing.iterfind("{*}Contents/{*}Key")]

    def put(self, url: str, content: bytes) -> None:
        self._succeed("PUT", self._key(url), body=content)

    def unfinished_uploads(self) -> list[str]:
        listing = ElementTree.fromstring(self._succeed("GET", "", query="uploads="))
        return [key.text or "" for key in listing.iterfind("{*}Upload/{*}Key")]

    def send(self, method: str, target: str, body: bytes = b"") -> Reply:
        """Signs the request anew, so a proxy can alter one."""
        path, _, query = target.partition("?")
        headers = signed_headers(method, f"{LOOPBACK}:{self.port}", path, "&".join(sorted(query.split("&"))))
        return forward(self.port, Request(method, target, headers, body))

    @staticmethod
    def _key(url: str) -> str:
        return url.partition(f"://{BUCKET}/")[2]

    def _succeed(self, method: str, key: str, body: bytes = b"", query: str = "") -> bytes:
        reply = self.send(method, f"{quote(f'/{BUCKET}/{key}'.rstrip('/'))}?{query}", body)
        if reply.status != 200:
            raise OSError(f"{method} {key}: {reply.status} {reply.body!r}")
        return reply.body
