"""Schema registries on the loopback interface: a real one, and a mock that fails as told. Also Avro messages."""

import io
import json
import ssl
import threading
import urllib.request
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import fastavro

from harness.process import JAVA_HOME, LOOPBACK, QUICK_JVM, Background, free_ports, installed


def bare(schema: Any, value: Any) -> bytes:
    out = io.BytesIO()
    fastavro.schemaless_writer(out, schema, value)
    return out.getvalue()


def framed(schema_id: int, schema: Any, value: Any) -> bytes:
    return b"\0" + schema_id.to_bytes(4) + bare(schema, value)


class Registry:
    """Apicurio, which has Confluent's API under a path."""

    def __init__(self, folder: Path) -> None:
        (port,) = free_ports(1)
        (jar,) = installed("registry").glob("*-runner.jar")
        self.url = f"http://{LOOPBACK}:{port}/apis/ccompat/v6"
        address = [f"-Dquarkus.http.host={LOOPBACK}", f"-Dquarkus.http.port={port}"]
        self._server = Background(
            [JAVA_HOME / "bin/java", "-Xmx384m", *QUICK_JVM, *address, "-jar", jar], folder / "registry.log"
        )

    def register(self, subject: str, schema: Any, references: Sequence[dict[str, Any]] = ()) -> int:
        self._server.wait_for_log("Listening on")
        request = urllib.request.Request(
            f"{self.url}/subjects/{subject}/versions",
            json.dumps({"schema": json.dumps(schema), "references": references}).encode(),
            {"Content-Type": "application/vnd.schemaregistry.v1+json"},
        )
        with urllib.request.urlopen(request) as reply:
            return int(json.load(reply)["id"])

    def close(self) -> None:
        self._server.kill()


class MockRegistry:
    """Answers a path with `replies[path]`, but first with each status in `failures`."""

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        self.replies: dict[str, Any] = {}
        self.failures: list[int] = []
        self.authorization: str | None = None
        self.requests: list[str] = []
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                status, reply = mock._answer(self.path, self.headers["Authorization"])
                body = json.dumps(reply).encode()
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer((LOOPBACK, 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{LOOPBACK}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, schema_id: int, schema: Any, **more: Any) -> None:
        self.replies[f"/schemas/ids/{schema_id}"] = {"schema": json.dumps(schema), **more}

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path: str, authorization: str | None) -> tuple[int, Any]:
        self.requests.append(path)
        if self.failures:
            return self.failures.pop(0), {}
        if authorization != self.authorization:
            return 401, {"error_code": 401, "message": f"not allowed: {authorization}"}
        if path in self.replies:
            return 200, self.replies[path]
        return 404, {"error_code": 40403 if path.startswith("/schemas/ids/") else 404}
