"""Where things are installed, and child processes that are waited for and cleaned up."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]
DEPS = ROOT / ".deps"
JAVA_HOME = DEPS / "java"
LOOPBACK = "127.0.0.1"

# Tests run many tiny jobs, so a JVM's time goes into starting: skip the optimising compiler and class verification.
QUICK_JVM = (
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
)

T = TypeVar("T")


def environment(**extra: str) -> dict[str, str]:
    """The environment of every child: UTC, and an AWS library never looks for real credentials."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "HADOOP_"))}
    return inherited | {
        "TZ": "UTC",
        "LC_ALL": "C.UTF-8",
        "JAVA_HOME": str(JAVA_HOME),
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": "test-access-key",
        "AWS_SECRET_ACCESS_KEY": "test-secret-key",
        "AWS_REGION": "us-east-1",
        "AWS_CONFIG_FILE": os.devnull,
        **extra,
    }


def installed(name: str) -> Path:
    folder = DEPS / name
    if not folder.exists():
        raise FileNotFoundError(f"{folder} is missing: run python3 scripts/install.py peers")
    return folder


def debian_program(path: str, *other_names: str) -> Path:
    """The one that scripts/install.py unpacked from Debian's packages, or else the system's."""
    unpacked = DEPS / "debian" / path
    found = (
        unpacked if unpacked.exists() else next(filter(None, map(shutil.which, (unpacked.name, *other_names))), None)
    )
    if found is None:
        raise FileNotFoundError(f"{unpacked.name} is missing: run python3 scripts/install.py peers, or install it")
    return Path(found)


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server((LOOPBACK, 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def wait_until(condition: Callable[[], T | None], what: str, timeout_s: float = 120) -> T:
    """Returns the first true value of `condition`. The timeout catches a hang; it is no check of speed."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up after {timeout_s} s waiting for {what}")
        time.sleep(0.05)
    return value


class Background:
    """A running child whose standard output and error go to the file `log_path`."""

    def __init__(self, command: Sequence[str | Path], log_path: Path, **env: str) -> None:
        self.log_path = log_path
        with log_path.open("wb") as log:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=log_path.parent, env=environment(**env)
            )

    @property
    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def wait_until(self, condition: Callable[[], T | None], what: str, timeout_s: float = 120) -> T:
        """Fails at once, showing the log, if the child exits before `condition` holds."""

        def check() -> T | None:
            status = self.process.poll()
            value = condition()
            if not value and status is not None:
                raise ChildProcessError(f"exit status {status} while waiting for {what}:\n{self.log[-4000:]}")
            return value

        return wait_until(check, what, timeout_s)

    def wait_for_log(self, text: str) -> None:
        self.wait_until(lambda: text in self.log, f"{text!r} in {self.log_path}")

    def wait(self) -> int:
        return self.process.wait(timeout=120)

    def terminate(self) -> int:
        """Sends SIGTERM and returns the exit status."""
        self.process.terminate()
        return self.wait()

    def kill(self) -> None:
        self.process.kill()
        self.wait()
