"""A user's command as a transform."""

import functools
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from difftest.generators.probes import Reception, Survey
from difftest.ir.language import language
from difftest.lowerings.lowering import Lowered
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError, UsageError
from difftest.model.limits import MAX_FILE_BYTES, Limits
from difftest.model.outcomes import Result, Status
from difftest.process.commands import PLACEHOLDER, run_command, split_command
from difftest.process.endings import (
    MESSAGE_BYTES,
    WALL_SECONDS_PER_CPU_SECOND,
    abnormal_end,
    is_orderly,
    stated_lack,
)
from difftest.routes.steps import StepError, ToolRun
from difftest.routes.transforms.forms import SUFFIXES, Form
from difftest.routes.transforms.transform import Transform, read_output

_PROBE_LIMITS = Limits(engine_seconds=5.0)


@dataclass(frozen=True)
class CommandTransform(Transform):
    form: Form
    out_suffix: str | None  # None: the result is on standard output, in the input's format
    # By feature, whether the tool takes it. The others are looked into once they matter.
    settled: dict[str, bool] = field(default_factory=dict, compare=False)

    @classmethod
    def parse(cls, command: str, flavor: str = "") -> "CommandTransform":
        found = list(PLACEHOLDER.finditer(command))
        inputs = {Form.of(each).flavored(flavor) for each in found if each["role"] == "in"}
        outputs = {Form.of(each) for each in found if each["role"] == "out"}
        if len(inputs) != 1 or len(outputs) > 1:
            names = ", ".join(str(Form(suffix)) for suffix in SUFFIXES)
            raise UsageError(
                f"the transform {command!r} needs one of {names}, and at most one such {{out...}};"
                " or else it names a Python function, as package.module:function"
            )
        if len({form.ir for form in inputs | outputs}) > 1:
            raise UsageError(f"the transform {command!r} must write the IR that it reads")
        split_command(command)  # a missing program is the user's to know at once
        (form,) = inputs
        text = PLACEHOLDER.sub(lambda each: str(form) if each["role"] == "in" else each[0], command)
        return cls(text, form.ir, form.ir, form, next((each.suffix for each in outputs), None))

    @property
    def features(self) -> frozenset[str]:
        return self.form.features - self.refused

    @property
    def refused(self) -> frozenset[str]:
        return frozenset(feature for feature, is_taken in self.settled.items() if not is_taken)

    def surveyed(self) -> "CommandTransform":
        unsettled = self.form.features - self.settled.keys()
        refused = self._survey.refused(unsettled)
        return replace(self, settled={name: name not in refused for name in unsettled} | self.settled)

    def taking(self, features: frozenset[str]) -> "CommandTransform":
        return replace(self, settled=self.settled | dict.fromkeys(features, True))

    def apply(self, case: Case[Any], limits: Limits) -> Lowered[Any]:
        try:
            return read_output(case, self._run(case.program, limits))
        except StepError as error:
            if lack := _stated_lack(error):
                raise UnsupportedError(f"{lack}, says {self.name}", error.result.detail) from error
            if _reception_of(error) is Reception.REFUSED and (lacking := self._lacking(case)):
                raise UnsupportedError(f"{min(lacking)} on {self.name}", error.result.detail) from error
            raise

    def _lacking(self, case: Case[Any]) -> frozenset[str]:
        needed = language(case.ir).features_of(case.program) & self.form.features
        return needed & self.refused or self._survey.refused(needed - self.settled.keys())

    @functools.cached_property
    def _survey(self) -> Survey:
        return Survey(self.source, self._receive)

    def _receive(self, probe: Case[Any]) -> Reception:
        try:
            self._run(probe.program, _PROBE_LIMITS)
        except StepError as error:
            return _reception_of(error)
        return Reception.TAKEN

    def _run(self, program: object, limits: Limits) -> ToolRun:
        """Raises StepError unless the command ends well and leaves its output."""
        seconds, suffix = limits.engine_seconds, self.out_suffix or self.form.suffix
        with tempfile.TemporaryDirectory(prefix="difftest-") as scratch:
            Path(scratch, f"in{self.form.suffix}").write_bytes(self.form.dump(program))
            words = [
                PLACEHOLDER.sub(lambda found: f"{scratch}/{found['role']}{found['suffix']}", word)
                for word in split_command(self.text)
            ]
            finished = run_command(words, seconds * WALL_SECONDS_PER_CPU_SECOND, cpu_seconds=seconds)
            output = _written(Path(scratch, f"out{suffix}")) if self.out_suffix else finished.output
        if self.out_suffix and not finished.message:  # some tools complain on standard output
            finished = replace(finished, message=finished.output[-MESSAGE_BYTES:].decode(errors="replace"))
        message = finished.without(f"{scratch}/").message
        run = ToolRun(finished.exit_status, finished.seconds, message, output or b"", suffix)
        if finished.exit_status is None:
            raise StepError(
                Result(Status.HUNG, reason="past the limit on time or output", detail=message), run
            )
        if finished.exit_status:
            raise StepError(abnormal_end(finished.exit_status, message), run)
        if output is None:
            raise StepError(Result(Status.INVALID_OUTPUT, reason="no output file", detail=message), run)
        return run


def _written(path: Path) -> bytes | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        output = file.read(MAX_FILE_BYTES + 1)
    if len(output) > MAX_FILE_BYTES:
        raise UnsupportedError("output past the size limits")
    return output


def _reception_of(error: StepError) -> Reception:
    run = error.run
    is_refusal = run and error.result.status is Status.CRASHED and is_orderly(run.exit_status, run.message)
    return Reception.REFUSED if is_refusal or _stated_lack(error) else Reception.BROKE


def _stated_lack(error: StepError) -> str:
    return stated_lack(error.run.message) if error.run and error.run.exit_status == 1 else ""
