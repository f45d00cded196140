"""Failures that are the user's to fix or to know about. Any other exception is a fault of difftest."""


class DifftestError(Exception):
    """A failure whose message is one line meant for the user."""


class UsageError(DifftestError):
    """An option, an oracle spec, a command or a folder cannot be used as given."""


class InputError(DifftestError):
    """A program cannot be read. `place` is "LINE:COLUMN", "byte 0x1f", "function 3" or the like."""

    def __init__(self, cause: str, place: str = "", file: str = "") -> None:
        super().__init__(cause, place, file)
        self.cause = cause
        self.place = place
        self.file = file

    def __str__(self) -> str:
        separator = ":" if self.place[:1].isdigit() else ": "
        where = separator.join(part for part in (self.file, self.place) if part)
        return _one_line(f"{where}: {self.cause}" if where else self.cause)


class MalformedError(InputError):
    """The bytes or the text are not in the IR's syntax."""


class InvalidError(InputError):
    """The program is well formed, but breaks the IR's typing or structure rules."""


class TooLargeError(InputError):
    """The input is past one of the stated limits."""


class InconclusiveError(DifftestError):
    """Two programs could not be compared, so they are known neither to agree nor to differ."""


class UnsupportedError(DifftestError):
    """The program may be fine, but holds something that this step does not model.

    Summaries count refusals by `construct`, so it names a kind ("invoke") and never an instance.
    """

    def __init__(self, construct: str, detail: str = "") -> None:
        super().__init__(construct, detail)
        self.construct = construct
        self.detail = detail

    def __str__(self) -> str:
        return _one_line(f"unsupported: {self.construct}" + (f" ({self.detail})" if self.detail else ""))


def _one_line(message: str) -> str:
    """A message may quote a program's names, and those can hold line ends and a terminal's control codes."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in message)
