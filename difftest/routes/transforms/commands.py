"""A user's command as a transform."""

import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from difftest.model.errors import UnsupportedError, UsageError
from difftest.model.limits import MAX_FILE_BYTES, Limits
from difftest.model.outcomes import Result, Status
from difftest.oracles.llvmlite.passes import without_fixpoint_check
from difftest.process.command_lines import PLACEHOLDER, CommandLine
from difftest.process.commands import Finished
from difftest.process.endings import MESSAGE_BYTES, NO_FIXPOINT, abnormal_end
from difftest.process.janitor import scratch_folder
from difftest.routes.steps import StepError, ToolRun
from difftest.routes.transforms.formats import SUFFIXES, ProgramFormat
from difftest.routes.transforms.transform import Transform


@dataclass(frozen=True)
class CommandTransform(Transform):
    form: ProgramFormat
    out_suffix: str | None  # None: the result is on standard output, in the input's format

    @classmethod
    def parse(cls, command: str, flavor: str = "") -> "CommandTransform":
        found = list(PLACEHOLDER.finditer(command))
        inputs = {ProgramFormat.of(each).flavored(flavor) for each in found if each["role"] == "in"}
        outputs = {ProgramFormat.of(each) for each in found if each["role"] == "out"}
        if len(inputs) != 1 or len(outputs) > 1:
            names = ", ".join(str(ProgramFormat(suffix)) for suffix in SUFFIXES)
            raise UsageError(
                f"the transform {command!r} needs one of {names}, and at most one such {{out...}};"
                " or else it names a Python function, as package.module:function"
            )
        if len({form.ir for form in inputs | outputs}) > 1:
            raise UsageError(f"the transform {command!r} must write the IR that it reads")
        CommandLine.parse(command)  # a missing program is the user's to know at once
        (form,) = inputs
        text = PLACEHOLDER.sub(lambda each: str(form) if each["role"] == "in" else each[0], command)
        return cls(text, form.ir, form.ir, form, next((each.suffix for each in outputs), None))

    @property
    def offered(self) -> frozenset[str]:
        return self.form.features

    def run(self, program: object, limits: Limits) -> ToolRun:
        data = self.form.dump(program)
        finished, output = self._run_on(data, limits)
        suffix, message = self.out_suffix or self.form.suffix, finished.message
        run = ToolRun(
            finished.exit_status, finished.seconds, message, output or b"", suffix, is_echo=output == data
        )
        if finished.exit_status != 0:
            if NO_FIXPOINT in message and (text := self._without_fixpoint_check()) != self.text:
                return replace(self, text=text).run(program, limits)
            raise StepError(self._failure(data, finished, limits), run)
        if output is None:
            raise StepError(Result(Status.INVALID_OUTPUT, reason="no output file", detail=message), run)
        return run

    def _run_on(self, data: bytes, limits: Limits) -> tuple[Finished, bytes | None]:
        """How it ends on such an input file, and its output if it leaves any."""
        with scratch_folder() as scratch:
            (scratch / f"in{self.form.suffix}").write_bytes(data)
            finished, _ = CommandLine.parse(self.text).run_in(scratch, limits.engine_seconds)
            output = _written(scratch / f"out{self.out_suffix}") if self.out_suffix else finished.output
        if self.out_suffix and not finished.message:  # some tools complain on standard output
            finished = replace(finished, message=finished.output[-MESSAGE_BYTES:].decode(errors="replace"))
        return finished.without(f"{scratch}/"), output

    def _failure(self, data: bytes, finished: Finished, limits: Limits) -> Result:
        return abnormal_end(finished.exit_status, finished.message)

    def _without_fixpoint_check(self) -> str:
        words = shlex.split(self.text)
        changed = [without_fixpoint_check(word) for word in words]
        return self.text if changed == words else shlex.join(changed)


def _written(path: Path) -> bytes | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        output = file.read(MAX_FILE_BYTES + 1)
    if len(output) > MAX_FILE_BYTES:
        raise UnsupportedError("output past the size limits")
    return output
