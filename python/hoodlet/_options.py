"""Keyword arguments as the library's options."""

import difflib
import itertools
import json
import os
import weakref
from collections.abc import Mapping, Sequence
from ctypes import c_void_p
from datetime import date, datetime, timedelta
from typing import TypeAlias

from hoodlet._native import call, lib, text

Location: TypeAlias = str | os.PathLike[str]
Value: TypeAlias = Location | int | float | date | timedelta | Sequence[str] | Mapping[str, object] | None


def list_keywords() -> dict[str, str]:
    """The group of each flag, by its name as a keyword."""
    rows = itertools.takewhile(bool, map(lib.hl_option_at, itertools.count()))
    groups = {row.contents.name.decode(): row.contents.group.decode() for row in rows}
    return {name.replace("-", "_"): group for name, group in groups.items() if "." not in name}


KEYWORDS = list_keywords()


def spell(key: str, value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case str() | int() | float():
            return str(value)
        case os.PathLike():
            return os.fsdecode(value)
        case datetime() if key == "starting-timestamp":
            return str(round(value.timestamp() * 1000))
        case datetime() if value.tzinfo:
            raise ValueError(
                f"{key} is compared with instants, which have no zone: give a datetime without one, "
                "in UTC for a table that Hoodlet made"
            )
        case datetime():
            return value.isoformat(" ", "milliseconds")
        case date():
            return value.isoformat()
        case timedelta():
            return f"{value // timedelta(milliseconds=1)}ms"
        case Mapping():
            return json.dumps(dict(value))
        case list() | tuple() if all(isinstance(item, str) and "," not in item for item in value):
            return ",".join(value)
        case list() | tuple():
            raise TypeError(f"the items of {key} must be strings without commas")
    raise TypeError(f"{key} cannot be of type {type(value).__name__}")


def check_keywords(groups: str, keywords: Mapping[str, object]) -> None:
    """`groups` names groups of options and single keywords; `general` is implied."""
    wanted = {"general", *groups.split()}
    known = ["options", "config", *(name for name, group in KEYWORDS.items() if wanted & {name, group})]
    for name in keywords:
        if name not in known:
            near = difflib.get_close_matches(name, known, 1, cutoff=0.75)
            raise TypeError(f"unexpected keyword argument '{name}'" + (f"; did you mean '{near[0]}'?" if near else ""))


class Options:
    """An hl_options, to pass to `call`. Keywords beat the keys in `options`, which beat the file `config`."""

    def __init__(self, keywords: Mapping[str, object]) -> None:
        self._as_parameter_ = c_void_p(lib.hl_options_new())
        weakref.finalize(self, lib.hl_options_free, self._as_parameter_).atexit = False
        flags = {name.replace("_", "-"): value for name, value in keywords.items() if value is not None}
        keys = flags.pop("options", {})
        config = flags.pop("config", None)
        if not isinstance(keys, Mapping):
            raise TypeError(f"options must be a mapping of Hudi's or Spark's keys, not {type(keys).__name__}")
        for key, value in (*keys.items(), *flags.items()):
            call("hl_options_set", self, text(key, "an option's key"), text(spell(key, value), key))
        if config is not None:
            call("hl_options_load_defaults", self, text(config, "config"))

    def cancel(self) -> None:
        lib.hl_options_cancel(self)
