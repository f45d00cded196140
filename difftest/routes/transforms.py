"""A user's command as a step under test: it reads a program and writes one that must mean the same."""

import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from difftest.ir.language import IR_OF_SUFFIX, language
from difftest.lowerings.lowering import Lowered
from difftest.model.cases import Case
from difftest.model.errors import InputError, MalformedError, TooLargeError, UnsupportedError, UsageError
from difftest.model.limits import Limits
from difftest.model.outcomes import Result, Status
from difftest.process.commands import run_command, split_command
from difftest.process.endings import WALL_SECONDS_PER_CPU_SECOND, abnormal_end
from difftest.routes.case_files import dump_case, load_case, read_bytes
from difftest.routes.second_opinion import upstream_accepts
from difftest.routes.steps import Step, StepError, invalid_output, same_meaning

_PLACEHOLDER = re.compile(r"\{(in|out)(\.\w+)\}")
_SUFFIXES = (".wasm", ".wat", ".ll", ".bc", ".mlir")


@dataclass(frozen=True)
class Transform(Step):
    command: str
    words: tuple[str, ...]
    source: str
    target: str
    in_suffix: str
    out_suffix: str | None  # None: the result is on standard output, in the input's format

    @classmethod
    def parse(cls, command: str) -> "Transform":
        found = _PLACEHOLDER.findall(command)
        inputs, outputs = ({suffix for role, suffix in found if role == wanted} for wanted in ("in", "out"))
        if len(inputs) != 1 or len(outputs) > 1 or not inputs | outputs <= set(_SUFFIXES):
            names = ", ".join(f"{{in{suffix}}}" for suffix in _SUFFIXES)
            raise UsageError(
                f"the transform {command!r} needs one of {names}, and at most one such {{out...}}"
            )
        if len({IR_OF_SUFFIX[suffix] for suffix in inputs | outputs}) > 1:
            raise UsageError(f"the transform {command!r} must write the IR that it reads")
        (in_suffix,) = inputs
        ir = IR_OF_SUFFIX[in_suffix]
        return cls(command, tuple(split_command(command)), ir, ir, in_suffix, next(iter(outputs), None))

    @property
    def name(self) -> str:
        return self.command

    def apply(self, case: Case[Any], limits: Limits) -> Lowered[Any]:
        suffix = self.out_suffix or self.in_suffix
        output = b""
        try:
            output = self._run(dump_case(replace(case, calls=()), self.in_suffix), limits)
            program = load_case(output, suffix).program
        except TooLargeError as error:
            raise UnsupportedError("output past the size limits", str(error)) from error
        except InputError as error:
            if output and _is_our_gap(output, suffix, error):
                raise UnsupportedError("output that difftest cannot read", str(error)) from error
            raise StepError(invalid_output(error)) from error
        before, after = (language(case.ir).exports(side) for side in (case.program, program))
        if lost := [name for name, signature in before.items() if after.get(name) != signature]:
            detail = f"the export {lost[0]!r} is gone, or has another type"
            raise StepError(Result(Status.INVALID_OUTPUT, reason="an export changed", detail=detail))
        return same_meaning(case, program)

    def _run(self, program: bytes, limits: Limits) -> bytes:
        with tempfile.TemporaryDirectory(prefix="difftest-") as scratch:
            Path(scratch, f"in{self.in_suffix}").write_bytes(program)
            words = [
                _PLACEHOLDER.sub(lambda found: f"{scratch}/{found[1]}{found[2]}", word) for word in self.words
            ]
            seconds = limits.engine_seconds
            finished = run_command(words, seconds * WALL_SECONDS_PER_CPU_SECOND, cpu_seconds=seconds)
            message = finished.without(f"{scratch}/").message
            if finished.exit_status is None:
                reason = "past the limit on time or output"
                raise StepError(Result(Status.HUNG, reason=reason, detail=message))
            if finished.exit_status:
                raise StepError(abnormal_end(finished.exit_status, message))
            if self.out_suffix is None:
                return finished.output
            try:
                return read_bytes(Path(scratch, f"out{self.out_suffix}"))
            except FileNotFoundError:
                raise InputError("the command wrote no output file") from None


def _is_our_gap(output: bytes, suffix: str, error: InputError) -> bool:
    accepted = upstream_accepts(output, suffix)
    # MLIR has far more syntax than difftest reads, so with nobody to ask only a typing error is certain.
    return isinstance(error, MalformedError) if accepted is None else accepted
