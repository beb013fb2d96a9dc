"""The library's statuses as exceptions."""


class HoodletError(Exception):
    """Any failure of the library, with the message that the command would print."""


class OptionError(HoodletError, ValueError):
    """Wrong usage, or settings that conflict with each other or with the table."""


class InputError(HoodletError, ValueError):
    """A row, message or statement that cannot be used as it is."""


class NotFoundError(HoodletError, LookupError):
    """No such table, topic or instant."""


class CorruptError(HoodletError):
    """Stored bytes are not what the format promises."""


class UnsupportedError(HoodletError):
    """A type or feature that Hoodlet cannot keep right."""


class UnreachableError(HoodletError):
    """A service did not answer; a later try may work."""


class ConflictError(HoodletError):
    """Another writer holds or has changed the table."""


class OutcomeUnknownError(HoodletError):
    """A commit may or may not have landed; the timeline tells."""


# By the numbers of hl_status.
BY_STATUS: dict[int, type[HoodletError]] = {
    1: OptionError,
    2: InputError,
    3: NotFoundError,
    6: CorruptError,
    7: UnsupportedError,
    8: UnreachableError,
    9: ConflictError,
    10: OutcomeUnknownError,
}
