"""libhoodlet, as its headers declare it. Every call into it releases the GIL."""

import atexit
import ctypes
import logging
import os
from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from hoodlet._errors import BY_STATUS, HoodletError

OK = 0
CANCELLED = 11
INSTANT_SIZE = 24


def counts(names: str) -> list[tuple[str, Any]]:
    return [(name, c_uint64) for name in names.split()]


class Error(Structure):
    _fields_ = (("status", c_int), ("message", ctypes.c_char * 2044))

    def exception(self) -> HoodletError:
        return BY_STATUS.get(self.status, HoodletError)(self.message.decode(errors="backslashreplace"))


class Stream(Structure):
    """ArrowArrayStream."""

    _fields_ = (
        ("get_schema", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_next", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_last_error", c_void_p),
        ("release", CFUNCTYPE(None, c_void_p)),
        ("private_data", c_void_p),
    )


class Schema(Structure):
    """ArrowSchema."""

    _fields_ = (("content", c_void_p * 7), ("release", c_void_p), ("private_data", c_void_p))


class Array(Structure):
    """ArrowArray."""

    _fields_ = (("content", c_void_p * 8), ("release", c_void_p), ("private_data", c_void_p))


class Observer(Structure):
    _fields_ = (("report", c_void_p), ("context", c_void_p))


class OptionInfo(Structure):
    _fields_ = (("name", c_char_p), ("group", c_char_p))


class WriteProgress(Structure):
    _fields_ = (
        ("stage", c_int),
        ("fraction_done", c_double),
        *counts("records nulled stale"),
        ("instant", c_char_p),
        *counts("filtered"),
    )


class UpkeepProgress(Structure):
    _fields_ = (
        ("stage", c_int),
        ("fraction_done", c_double),
        ("instant", c_char_p),
        *counts("units input_files input_bytes output_files output_bytes"),
    )


class IngestCommit(Structure):
    _fields_ = (
        ("instant", c_char_p),
        *counts("messages applied stale tombstones files bytes duration_ms filtered dead_letters extra_rows nulled"),
    )


class IngestProgress(Structure):
    _fields_ = (*counts("messages commits lag"), ("commit", POINTER(IngestCommit)))


class SplitBatch(Structure):
    _fields_ = (("query", c_char_p), ("name", c_char_p), ("id", c_uint64))


class SplitStep(Structure):
    _fields_ = (("plan", c_char_p), ("input", c_int), ("parts", c_size_t))


IngestObserver = CFUNCTYPE(c_bool, c_void_p, POINTER(IngestProgress))
BatchFunction = CFUNCTYPE(c_int, c_void_p, POINTER(Stream), POINTER(Stream), c_void_p)


process = ctypes.CDLL(None)


def load() -> ctypes.CDLL:
    # Our libraries must use each other, even if another libstdc++ or OpenSSL is visible to the whole process. But where
    # malloc is replaced, that would make them free with one allocator what they got from another.
    mallocs = {ctypes.cast(each.malloc, c_void_p).value for each in (process, ctypes.CDLL("libc.so.6"))}
    mode = os.RTLD_LOCAL | (os.RTLD_DEEPBIND if len(mallocs) == 1 else 0)
    return ctypes.CDLL(str(Path(__file__).with_name("_bundle") / "lib/libhoodlet.so.0"), mode)


lib = load()
lib.hl_log_take.restype = c_void_p
lib.hl_version.restype = c_char_p
lib.hl_options_new.restype = c_void_p
lib.hl_option_at.restype = POINTER(OptionInfo)
lib.hl_option_at.argtypes = (c_size_t,)


def call(function: str, *arguments: object) -> None:
    """Calls a function that returns a status and takes an error last. Arguments are ctypes values, bytes or None."""
    error = Error()
    status = getattr(lib, function)(*arguments, ctypes.byref(error))
    forward_log()
    if status != OK:
        raise error.exception()


def observer(progress_type: type[Structure], report: Any) -> Any:
    """For an argument such as hl_write_observer. `report` gets a `progress_type`, and must not raise."""
    callback = CFUNCTYPE(None, c_void_p, POINTER(progress_type))(lambda _, progress: report(progress.contents))
    return ctypes.byref(Observer(ctypes.cast(callback, c_void_p)))


def text(value: object, what: str) -> bytes:
    """As a C string."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a string, not {type(value).__name__}")
    if "\0" in value:
        raise ValueError(f"{what} holds a null character")
    return value.encode(errors="surrogateescape")


def forward_log() -> None:
    """A handler would make the library's threads wait for the GIL, which whoever waits for them may hold."""
    level = c_int()
    while address := lib.hl_log_take(ctypes.byref(level)):
        message = ctypes.string_at(address).decode(errors="backslashreplace")
        process.free(c_void_p(address))
        logging.getLogger("hoodlet").log((logging.DEBUG, logging.INFO, logging.WARNING)[level.value], "%s", message)


lib.hl_log_keep()
atexit.register(forward_log)
