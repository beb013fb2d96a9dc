"""Stands between Hoodlet and a metastore, to count its calls and to make it fail."""

import socket
import socketserver
import threading
from contextlib import suppress

from harness.metastore import encode
from harness.process import LOOPBACK, free_ports

CALL = b"\x80\x01\0\x01"


class ThriftGate:
    """It begins down. `calls` lists the methods called, and `sent` counts their bytes."""

    def __init__(self, server_port: int) -> None:
        (self.port,) = free_ports(1)
        self.uri = f"thrift://{LOOPBACK}:{self.port}"
        self.calls: list[str] = []
        self.sent = 0
        self.hangs_at: str | None = None
        self.unknown_method: str | None = None
        self._server_port = server_port
        self._listener: socketserver.ThreadingTCPServer | None = None

    def open(self) -> None:
        gate = self

        class Handler(socketserver.BaseRequestHandler):
            def handle(self) -> None:
                with suppress(OSError):
                    gate.relay(self.request)

        class Listener(socketserver.ThreadingTCPServer):
            allow_reuse_address = True
            daemon_threads = True

        self._listener = Listener((LOOPBACK, self.port), Handler)
        threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True).start()

    def relay(self, client: socket.socket) -> None:
        with socket.create_connection((LOOPBACK, self._server_port)) as server:
            threading.Thread(target=copy, args=(server, client), daemon=True).start()
            method = None
            while data := client.recv(1 << 20):
                if data.startswith(CALL):
                    method = data[8 : 8 + int.from_bytes(data[4:8], "big")].decode()
                    self.calls.append(method)
                self.sent += len(data)
                if method and method == self.unknown_method:
                    client.sendall(unknown_method_reply(method))
                elif method != self.hangs_at:
                    server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        if self._listener:
            self._listener.shutdown()
            self._listener.server_close()
        self._listener = None


def unknown_method_reply(method: str) -> bytes:
    return b"\x80\x01\0\x03" + encode(method) + encode(0) + encode({1: f"Invalid method name: '{method}'", 2: 1})


def copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 20):
            sink.sendall(data)
