"""Ctrl-C during a long call. Python handles signals only on the main thread, and only while it is not in C."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from hoodlet._native import forward_log

Result = TypeVar("Result")

# For the log, and because a signal that reaches another thread does not wake the main one.
POLL_SECONDS = 0.1


def interruptibly(work: Callable[[], Result], cancel: Callable[[], object]) -> Result:
    """Does `work` on another thread. An interruption calls `cancel` and waits for the end; a second does not wait."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            if outcome.set_running_or_notify_cancel():
                outcome.set_result(work())
        except BaseException as failure:
            outcome.set_exception(failure)

    try:
        threading.Thread(target=run, name="hoodlet", daemon=True).start()
        while not wait([outcome], POLL_SECONDS).done:
            forward_log()
    except BaseException:
        outcome.cancel()
        while not outcome.done():
            cancel()  # Again each time, since a statement that has not begun forgets it.
            wait([outcome], POLL_SECONDS)
        raise
    return outcome.result()
