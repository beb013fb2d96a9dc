"""The shell, driven through a pseudo-terminal."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios

import pytest

from harness.hoodlet import command_line
from harness.process import environment, wait_until

PROMPT = "hoodlet> "
UP = "\x1b[A"
LEFT = "\x1b[D"
CTRL_C = "\x03"
CTRL_D = "\x04"


class Shell:
    def __init__(self, home, *arguments):
        self.terminal, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("4H", 40, 200, 0, 0))
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command_line("sql", *arguments)],
            stdin=child,
            stdout=child,
            stderr=child,
            env=environment(HOME=str(home), TERM="xterm", NO_COLOR="1", LC_ALL="C"),
        )
        os.close(child)
        self.unread = b""
        self.expect(PROMPT)

    def expect(self, text):
        """What is shown up to `text`."""

        def has_come():
            while text.encode() not in self.unread and select.select([self.terminal], [], [], 0.05)[0]:
                self.unread += os.read(self.terminal, 65536)
            return text.encode() in self.unread

        wait_until(has_come, repr(text))
        shown, _, self.unread = self.unread.partition(text.encode())
        return shown.decode()

    def press(self, keys):
        # Until the editor has taken the terminal over, the driver would act on the keys itself.
        wait_until(lambda: not termios.tcgetattr(self.terminal)[3] & termios.ICANON, "the line editor")
        os.write(self.terminal, keys.encode())

    def enter(self, line, prompt=PROMPT):
        """What is shown between the line's echo and the next prompt."""
        self.press(line + "\r")
        self.expect("\n")
        return self.expect(prompt)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


@pytest.fixture
def start_shell(tmp_path):
    shells = []

    def start(*arguments):
        shells.append(Shell(tmp_path, *arguments))
        return shells[-1]

    yield start
    for shell in shells:
        shell.close()


def test_a_statement_may_span_lines_and_an_error_does_not_end_the_shell(start_shell):
    shell = start_shell()
    assert "syntax error" in shell.enter("selec 1;")
    shell.enter("select 'a;", prompt="... ")
    shell.enter("b' is not null,", prompt="... ")
    shown = shell.enter("6 * 7, reverse('上海');")
    assert "42" in shown
    assert "海上" in shown
    shell.press(CTRL_D)
    assert shell.process.wait() == 0


def test_lines_can_be_edited_and_history_outlives_the_shell(start_shell, tmp_path):
    shell = start_shell("--output", "jsonl")
    assert '{"n":1230}' in shell.enter(f"select 123 n;{LEFT * 3}0")
    shell.enter("select 1000", prompt="... ")
    assert '{"n":1001}' in shell.enter("+ 1 as n;")
    shell.press(CTRL_D)
    assert shell.process.wait() == 0
    assert (tmp_path / ".hoodlet_history").stat().st_mode & 0o777 == 0o600

    shell = start_shell("--output", "jsonl")
    shell.press(UP + "\r")
    shell.expect('{"n":1001}')


def test_dot_commands(hoodlet, table, start_shell):
    hoodlet.write(table, [{"id": "a", "fare": 1.5}], "--key", "id")
    shell = start_shell("-t", table, "-t", f"it's={table}", "--output", "csv")
    assert shell.enter(".tables").split() == ["name", "events", "it's"]
    assert "events,fare,DOUBLE" in shell.enter(".schema events")
    assert {"events,id,VARCHAR", "it's,id,VARCHAR"} < set(shell.enter(".schema").split())
    assert ".quit" in shell.enter(".help")
    assert "unknown command .table" in shell.enter(".table")
    shell.press(".quit\r")
    assert shell.process.wait() == 0


def test_ctrl_c_cancels_a_query_or_a_half_typed_statement(start_shell):
    shell = start_shell("--output", "jsonl")
    shell.press("select 6 * 7 n; select sum(hash(range)) from range(1000000000000); select 7 * 8 n;\r")
    shell.expect('{"n":42}')
    os.write(shell.terminal, CTRL_C.encode())
    shown = shell.expect(PROMPT)
    assert "cancelled" in shown
    assert "56" not in shown

    shell.enter("select 1 +", prompt="... ")
    shell.press("unfinished")
    shell.expect("unfinished")
    shell.press(CTRL_C)
    shell.expect(PROMPT)
    assert '{"n":3}' in shell.enter("select 3 n;")


def test_each_statement_sees_the_newest_commit(hoodlet, table, start_shell):
    hoodlet.write(table, [{"id": "a"}], "--key", "id")
    shell = start_shell("-t", table, "--output", "jsonl")
    hoodlet.write(table, [{"id": "b"}])
    assert '{"n":2}' in shell.enter("select count(*) n from events;")
    hoodlet.write(table, [{"id": "c"}])
    assert '{"n":3}' in shell.enter("select count(*) n from events;")


def test_ctrl_c_is_not_lost_while_the_editor_is_busy(start_shell):
    shell = start_shell("--output", "jsonl")
    for _ in range(3):
        # The editor is still echoing these keys, and so is not waiting in a read that a signal would interrupt.
        shell.press("u" * 2000)
        shell.expect("u")
        os.write(shell.terminal, CTRL_C.encode())
        shell.expect(PROMPT)
    assert '{"n":3}' in shell.enter("select 3 n;")
