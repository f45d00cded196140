"""The steps that a case takes on its way to an oracle."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from difftest.ir.language import language
from difftest.lowerings.lowering import Lowered, lowering
from difftest.model.cases import Case
from difftest.model.errors import InputError, TooLargeError, UnsupportedError
from difftest.model.limits import Limits
from difftest.model.outcomes import Result, Status


@dataclass(frozen=True)
class ToolRun:
    """What a transform did with one program."""

    exit_status: int | None = None  # negative for a signal; None for a function, or if it was stopped
    seconds: float = 0.0
    message: str = ""  # its standard error
    output: bytes = b""  # empty also where a function returned a Module
    suffix: str = ""  # the output's format
    program: object = None  # the output, if it was valid
    is_echo: bool = False  # whether the output is the input, byte for byte


@dataclass(frozen=True)
class Rewritten(Lowered[Any]):
    run: ToolRun | None


OTHER_CONVENTION = "a function whose tensors or buffers are now passed in another way"


class StepError(Exception):
    """A step gave no valid program. The result stands as the route's compile step."""

    def __init__(self, result: Result, run: ToolRun | None = None) -> None:
        super().__init__(result, run)
        self.result = result
        self.run = run


class Step(ABC):
    source: str
    target: str

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    def label(self) -> str:
        """Its name without what is drawn for each case."""
        return self.name

    @property
    def features(self) -> frozenset[str]:
        """Those of the source IR that it takes."""
        return language(self.source).features

    @property
    def cases_at_once(self) -> int:
        """That it should `foresee`."""
        return 1

    def foresee(self, programs: Sequence[object], limits: Limits) -> None:
        """As an oracle's."""
        return

    @abstractmethod
    def apply(self, case: Case[Any], limits: Limits) -> Lowered[Any]:
        """Gives a valid case. Raises StepError or UnsupportedError."""

    def on_output(self, case: Case[Any], program: object, run: ToolRun | None) -> Lowered[Any]:
        """What a step within one IR gives for a case, once it has made this of the program."""
        return same_meaning(case, program, run)


@dataclass(frozen=True)
class LoweringStep(Step):
    source: str
    target: str

    @property
    def name(self) -> str:
        return lowering(self.source, self.target).name

    @property
    def features(self) -> frozenset[str]:
        return lowering(self.source, self.target).features

    def apply(self, case: Case[Any], limits: Limits) -> Lowered[Any]:
        try:
            lowered = lowering(self.source, self.target).lower(case)
        except UnsupportedError:
            raise
        except Exception as error:  # a lowering is under test as much as an engine is
            raise StepError(python_crash(error)) from error
        try:
            language(self.target).verify(lowered.case.program)
        except InputError as error:
            raise StepError(invalid_output(error)) from error
        return lowered


@dataclass(frozen=True)
class Reprint(Step):
    """Prints a case and reads it back: what is left to test when the oracle is the reference itself."""

    source: str
    target: str

    @property
    def name(self) -> str:
        return f"reprint-{self.source}"

    def apply(self, case: Case[Any], limits: Limits) -> Lowered[Any]:
        ir = language(case.ir)
        try:
            program = ir.parse(ir.format_program(case.program)).program
            ir.verify(program)
        except TooLargeError as error:
            raise UnsupportedError("a program past the size limits", str(error)) from error
        except InputError as error:
            raise StepError(invalid_output(error)) from error
        return same_meaning(case, program)


def same_meaning(case: Case[Any], program: object, run: ToolRun | None = None) -> Rewritten:
    return Rewritten(replace(case, program=program), lambda outcome: outcome, run)


def invalid_output(error: InputError) -> Result:
    return Result(Status.INVALID_OUTPUT, reason=error.cause, detail=str(error))


def python_crash(error: Exception) -> Result:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    site = f"{type(error).__name__} in {Path(frame.filename).name}, {frame.name}"
    return Result(Status.CRASHED, reason=site, detail="".join(traceback.format_exception(error)))
