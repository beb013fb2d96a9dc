"""Runs the program on a pseudo-terminal."""

import fcntl
import os
import pty
import struct
import subprocess
import termios
from contextlib import suppress

from harness.hoodlet import Argument, command_line
from harness.process import environment


def on_terminal(*arguments: Argument, width: int = 80, **env: str) -> tuple[int, str]:
    """The exit status, and all that the terminal was sent."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    settings = environment(**({"TERM": "xterm", "NO_COLOR": "1"} | env))
    with subprocess.Popen(command_line(*arguments), stdout=theirs, stderr=theirs, env=settings) as child:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # How Linux reports that the other side has closed.
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return child.returncode, shown.decode().replace("\r\n", "\n")
