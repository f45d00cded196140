"""Users' functions of a program: finding one by its name, and the form in which it wants the program."""

import functools
import inspect
import pkgutil
import sys
import traceback
from collections.abc import Callable
from enum import Enum, auto
from importlib.metadata import entry_points
from pathlib import Path
from typing import NamedTuple

from difftest.ir.language import IR_NAMES
from difftest.model.errors import UsageError
from difftest.model.outcomes import Result, Status
from difftest.process.endings import MESSAGE_BYTES


class Takes(Enum):
    MODULE = auto()
    TEXT = auto()
    BYTES = auto()


class Interface(NamedTuple):
    """What the annotation of a function's first parameter says."""

    takes: Takes
    ir: str = ""  # where it is one IR's Module


@functools.cache
def load_function(name: str, group: str) -> Callable[..., object]:
    """`package.module:function`, or an entry point of the group. The current folder is importable."""
    if ":" not in name:
        entry = entry_points(group=group)[name]
        name = f"{entry.module}:{entry.attr}"
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)
    try:
        function: Callable[..., object] = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:
        raise UsageError(f"cannot load {name}: {type(error).__name__}: {error}") from None
    return function


def interface_of(function: Callable[..., object], name: str, arguments: int = 1) -> Interface:
    try:
        first, *_ = inspect.signature(function).bind(*[None] * arguments).arguments
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} cannot be called with a program: {error}") from None
    annotation = _annotation(function, first)
    takes = Takes.TEXT if annotation is str else Takes.BYTES if annotation is bytes else Takes.MODULE
    home = f"{getattr(annotation, '__module__', '')}."
    return Interface(takes, next((ir for ir in IR_NAMES if home.startswith(f"difftest.ir.{ir}.")), ""))


def _annotation(function: Callable[..., object], parameter: str) -> object:
    try:
        return inspect.signature(function, eval_str=True).parameters[parameter].annotation
    except (NameError, AttributeError):  # some name is imported only for type checkers
        written = inspect.signature(function).parameters[parameter].annotation
        return {"str": str, "bytes": bytes}.get(written, written)


def name_of(function: Callable[..., object]) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__qualname__}"


def result_of_exception(error: BaseException) -> Result:
    """For one that was caught in the frame that called the function."""
    if isinstance(error, MemoryError | RecursionError):
        return Result(Status.EXHAUSTED, reason="memory" if isinstance(error, MemoryError) else "stack")
    return crash_of(error)


def crash_of(error: BaseException) -> Result:
    theirs = error.__traceback__.tb_next if error.__traceback__ else None
    detail = "".join(traceback.format_exception(type(error), error, theirs))
    return Result(Status.CRASHED, reason=type(error).__name__, detail=detail[-MESSAGE_BYTES:])
