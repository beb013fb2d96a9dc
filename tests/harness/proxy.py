"""An HTTP proxy on the loopback that records requests, and can delay, refuse or alter them, or drop their replies."""

import ssl
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from harness.process import LOOPBACK

# The proxy sets these itself.
HOP_HEADERS = ("connection", "content-length", "transfer-encoding", "expect", "date", "server")


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes
    reply_bytes: int = 0

    def __str__(self) -> str:
        return f"{self.method} {unquote(self.target)}"

    @property
    def completes_commit(self) -> bool:
        """Whether it stores a copy-on-write commit's completed file, on S3 or by a rename on HDFS."""
        return self.method == "PUT" and str(self).partition("&user.name")[0].endswith(".commit")


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


# Given a request and a way to pass it on, returns the reply, or None to hang up without one.
Rule = Callable[[Request, Callable[[], Reply]], Reply | None]


def s3_error(status: int, code: str, message: str = "") -> Reply:
    return Reply(status, f"<Error><Code>{code}</Code><Message>{message}</Message></Error>".encode())


def forward(port: int, request: Request) -> Reply:
    with closing(HTTPConnection(LOOPBACK, port)) as connection:
        headers = {name: value for name, value in request.headers.items() if name != "expect"}
        connection.request(request.method, request.target, request.body or None, headers)
        reply = connection.getresponse()
        return Reply(reply.status, reply.read(), {name.lower(): value for name, value in reply.getheaders()})


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients are killed on purpose."""


class Proxy:
    """Stands before the server at `port`. A redirect to another server, as to a DataNode, leads through it too."""

    def __init__(self, port: int, delay_s: float = 0, tls: ssl.SSLContext | None = None) -> None:
        self.rule: Rule = lambda _, pass_on: pass_on()
        self.requests: list[Request] = []
        self.delay_s = delay_s
        self._port = port
        self._scheme = "https" if tls else "http"
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                proxy._serve(self)

            do_PUT = do_POST = do_DELETE = do_HEAD = do_GET

            def log_message(self, format: str, *args: object) -> None:
                pass

        self._server = Server((LOOPBACK, 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _pass_on(self, request: Request) -> Reply:
        target, _, port = request.target.partition("&via=")
        reply = forward(int(port or self._port), Request(request.method, target, request.headers, request.body))
        if reply.status == 307:
            url = urlsplit(reply.headers["location"])
            reply.headers["location"] = f"{self._scheme}://{LOOPBACK}:{self.port}{url.path}?{url.query}&via={url.port}"
        return reply

    def _serve(self, handler: BaseHTTPRequestHandler) -> None:
        headers = {name.lower(): value for name, value in handler.headers.items()}
        size = int(headers.get("content-length", 0))
        request = Request(handler.command, handler.path, headers, handler.rfile.read(size))
        self.requests.append(request)
        time.sleep(self.delay_s)
        reply = self.rule(request, lambda: self._pass_on(request)) if len(request.body) == size else None
        handler.close_connection = reply is None
        if reply is None:
            return
        request.reply_bytes = len(reply.body)
        length = reply.headers.get("content-length", "0") if request.method == "HEAD" else str(len(reply.body))
        with suppress(ConnectionError):
            handler.send_response(reply.status)
            for name, value in reply.headers.items():
                if name not in HOP_HEADERS:
                    handler.send_header(name, value)
            handler.send_header("Content-Length", length)
            handler.end_headers()
            handler.wfile.write(reply.body)
