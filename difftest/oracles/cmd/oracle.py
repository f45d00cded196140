"""A command as an oracle. docs/oracles/cmd.md describes it.

The command only says whether a script's checks hold. So this oracle reports its IR's interpreter's outcome as
far as the command confirms it, and then the way in which the command failed.
"""

import bisect
import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from difftest.ir.language import language
from difftest.ir.llvm.usage import lays_out_alike
from difftest.ir.target import target_for
from difftest.model.cases import Call, Case
from difftest.model.errors import UnsupportedError, UsageError
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS, Limits
from difftest.model.outcomes import COMPILE_STEP, START_STEP, Outcome, Result, Status
from difftest.model.values import Kind, witness
from difftest.model.verdicts import Difference
from difftest.oracles.backends.deviations import first_met
from difftest.oracles.capabilities import Reception, Survey
from difftest.oracles.cmd.ll import LlvmScript
from difftest.oracles.cmd.machines import Machine
from difftest.oracles.cmd.pipeline import Ending, Pipeline
from difftest.oracles.cmd.repro import repro_script
from difftest.oracles.cmd.scripts import PRINTING, Aspect, Check, Script
from difftest.oracles.cmd.wast import LINKING, WastScript
from difftest.oracles.native_stack import unless_out_of_stack
from difftest.oracles.oracle import Options, Oracle
from difftest.oracles.registry import COMMAND_PREFIX, COMMAND_SUMMARY, load_oracle
from difftest.oracles.stock import Stock
from difftest.process.endings import FAILED_ASSERTION, abnormal_end

_SCRIPTS: dict[str, type[Script]] = {"wasm": WastScript, "llvm": LlvmScript}
_SAMPLE_LIMITS = replace(FUZZ_LIMITS, fuel=1000)
_SHARE_OF_TIME_AFTER_A_HANG = 0.1  # for each run that looks for the call that hangs
_UNREADABLE = "a check that the command cannot read"
_LACKING = re.compile(
    r"(?i)unimplemented|unsupported|not (yet )?(implemented|supported)|Symbols not found"
    r"|undefined (reference|symbol)"
)
_OUT_OF_STACK = re.compile(r"(?i)stack (exhausted|overflow)|overflowed its stack|RecursionError")


class CommandOracle(Oracle):
    summary = COMMAND_SUMMARY

    def __init__(self, command: str) -> None:
        super().__init__()
        self._pipeline = Pipeline.parse(command)
        self.name, self.ir = f"{COMMAND_PREFIX}{command}", self._pipeline.ir
        self._script_class = _SCRIPTS[self.ir]
        self._machine = Machine.named_in(command, self.ir)
        if self._machine.has_unknown_layout:
            raise UsageError(
                f"difftest does not know the data layout of the target in {command!r}; use cmd:compile="
            )
        self.quirks = self._machine.quirks(runs=True)
        self.takes_worlds = self.ir == "llvm"

    def prepare(self) -> None:
        """What it learns of the command goes to the workers with it."""
        _ = self._features

    def features(self, options: Options) -> frozenset[str]:
        return self._features

    def lacking_operators(self, options: Options) -> frozenset[str]:
        return frozenset({"import"} if self.ir == "wasm" and LINKING not in self._abilities else ())

    def triple(self, options: Options) -> str:
        return self._machine.triple

    def emulation(self, options: Options) -> str:
        programs = (Path(words[0]).name for words in self._pipeline.line.commands)
        return next((f"emulated by {it}" for it in programs if it.startswith("qemu-")), "")

    def excuse(
        self,
        case: Case[Any],
        options: Options,
        limits: Limits,
        difference: Difference,
        is_right: Callable[[Outcome], bool],
    ) -> str:
        back_end = self._machine.back_end
        return (
            first_met(back_end.deviations, case, limits)
            if back_end and difference.step > COMPILE_STEP
            else ""
        )

    def run(self, case: Case[Any], options: Options, limits: Limits, *, compile_only: bool) -> Outcome:
        if self._machine.triple and not lays_out_alike(case.program, target_for(self._machine.triple)):
            raise UnsupportedError("a program in the layout of another target")
        if compile_only:
            raise UnsupportedError("a start that the reference cannot finish, on a command")
        expected, rest = self._expected(case, limits)
        if len(expected) > START_STEP:
            script = self._script(case, expected)
            if failure := self._failure(script, limits):
                step, result = failure
                if self.ir == "llvm":
                    result = unless_out_of_stack(result, case, step, limits)
                return Outcome((*expected[:step], result))
            if len(script.expected) < len(expected):
                return Outcome((*script.expected, Result(Status.UNSUPPORTED, reason=_UNREADABLE)))
        return Outcome((*expected, *rest))

    def stock(self, case: Case[Any], options: Options, difference: Difference) -> Sequence[Stock]:
        if difference.observed.reason == Aspect.OUTPUT:
            return []
        expected, _ = self._expected(case, RUN_LIMITS)
        script = self._script(case, expected[: max(difference.step, START_STEP) + 1])
        text = self._flavored(script.text(script.checks if difference.step > COMPILE_STEP else ()))
        return [Stock(run=self.name.removeprefix(COMMAND_PREFIX), script=text)]

    def repro_script(self, case: Case[Any], options: Options, difference: Difference) -> str | None:
        ways = self.stock(case, options, difference)
        return repro_script(self._pipeline, ways[0].script) if ways else None

    def _expected(self, case: Case[Any], limits: Limits) -> tuple[Sequence[Result], Sequence[Result]]:
        """The steps that a script can check, and the one that stops it, if any."""
        results = load_oracle(f"interp-{self.ir}").run(case, {}, limits, compile_only=False).results
        *earlier, last = results
        if not last.ends_run:
            return results, ()
        ends_process = Result(Status.UNSUPPORTED, reason="a call that ends the process, on a command")
        return earlier, [ends_process if last.status.is_defined else last]

    def _script(self, case: Case[Any], expected: Sequence[Result]) -> Script:
        return self._script_class(case, expected, self._abilities, self._machine.triple)

    def _flavored(self, text: str) -> str:
        flavor = self._pipeline.flavor
        return flavor.format(language(self.ir).parse(text).program) if flavor else text

    def _run(self, text: str, seconds: float = FUZZ_LIMITS.engine_seconds) -> Ending:
        return self._pipeline.run(self._flavored(text), seconds)

    def _failure(self, script: Script, limits: Limits) -> tuple[int, Result] | None:
        """The first step that the command does not confirm, and how it fails there."""
        checks, seconds = script.checks, limits.engine_seconds
        whole = self._run(script.text(checks), seconds)
        if whole.passed:
            return _wrong_output(script, whole) if PRINTING in self._abilities else None
        seconds *= _SHARE_OF_TIME_AFTER_A_HANG if _abnormal_end(whole).status is Status.HUNG else 1
        endings = {len(checks): whole}

        def fails(count: int) -> bool:
            endings[count] = self._run(script.text(checks[:count]), seconds)
            return not endings[count].passed

        count = 0 if not checks or fails(0) else bisect.bisect_left(range(len(checks)), True, 1, key=fails)
        check = checks[count - 1] if count else None
        result = self._result_of(endings[count], check)
        if check and result.status is Status.MISMATCHED and not self._has_grown(script, check, seconds):
            result = Result(Status.EXHAUSTED, reason="a grow may have failed", detail=result.detail)
        return check.step if check else COMPILE_STEP, result

    def _has_grown(self, script: Script, failed: Check, seconds: float) -> bool:
        """An engine may refuse any `grow`, and then it is rightly in another state than the reference."""
        checks = script.growth_checks(failed)
        return checks is not None and (not checks or self._run(script.text(checks), seconds).passed)

    def _result_of(self, ending: Ending, check: Check | None) -> Result:
        """`check` is the last that the script had, and all before it hold."""
        message, abnormal = ending.message, _abnormal_end(ending)
        if abnormal.status is not Status.CRASHED:
            return abnormal
        if _OUT_OF_STACK.search(message):
            return Result(Status.EXHAUSTED, reason="stack", detail=message)
        if _LACKING.search(message) and not FAILED_ASSERTION.search(message):
            return Result(
                Status.UNSUPPORTED, reason="something that the command says it lacks", detail=message
            )
        if check is None:
            return Result(Status.REJECTED, detail=message) if ending.is_orderly else abnormal
        if self._is_verdict(ending):
            detail = f"{check.code.splitlines()[0]}\n{message}".strip()
            return Result(Status.MISMATCHED, reason=check.aspect.value, detail=detail)
        if ending.is_orderly and not ending.is_last:
            return Result(Status.UNSUPPORTED, reason=_UNREADABLE, detail=message)
        return abnormal

    def _is_verdict(self, ending: Ending) -> bool:
        """Whether the command says that a check failed. Some say so by a failed assertion of their own."""
        usual = self._on_a_wrong_result
        if ending.is_last != usual.is_last:
            return False
        if ending.exit_status == usual.exit_status:
            return ending.is_orderly or not usual.is_orderly
        return ending.is_orderly and usual.exit_status != self._script_class.failure_status

    @cached_property
    def _on_a_wrong_result(self) -> Ending:
        """A command that cannot fail, or cannot pass, would make every verdict worthless."""
        case = language(self.ir).parse(self._script_class.trivial_case)
        (*start, right), _ = self._expected(case, _SAMPLE_LIMITS)
        wrong = replace(right, values=(witness(right.values[0]) + 1,))
        scripts = (
            self._script_class(case, [*start, result], frozenset(), self._machine.triple)
            for result in (right, wrong)
        )
        passing, failing = (self._run(script.text(script.checks)) for script in scripts)
        if not passing.passed:
            said = " ".join(passing.message.split())[:300] or _abnormal_end(passing).reason
            raise UsageError(f"{self.name} fails even on a case that only returns a constant: {said}")
        if failing.passed:
            raise UsageError(f"{self.name} checks nothing: it exits with 0 on a case with a wrong result")
        return failing

    @cached_property
    def _abilities(self) -> frozenset[str]:
        _ = self._on_a_wrong_result
        endings = {name: self._run(text) for name, text in self._script_class.samples.items()}
        return frozenset(
            name
            for name, it in endings.items()
            if it.passed and (name != PRINTING or name.encode() in it.output)
        )

    @cached_property
    def _features(self) -> frozenset[str]:
        flavor = self._pipeline.flavor
        never = (
            self._machine.lacking_features(runs=True) if self._machine.triple else self._script_class.never
        )
        offered = (flavor.features if flavor else language(self.ir).features) - never
        return offered - Survey(self.ir, self._receive, in_part=True).refused(offered)

    def _receive(self, sample: Case[Any]) -> Reception:
        """To crash on the simplest use of a feature is to lack it. To get it wrong is a bug."""
        try:
            case = replace(sample, calls=tuple(self._calls_on(sample)))
            script = self._script(case, self._expected(case, _SAMPLE_LIMITS)[0])
            ending = self._run(script.text(script.checks))
        except UnsupportedError:
            return Reception.REFUSED
        if ending.passed:
            return Reception.TAKEN
        is_wrong = self._is_verdict(ending) and not _LACKING.search(ending.message)
        return Reception.BROKE if is_wrong and self._run(script.text(())).passed else Reception.REFUSED

    def _calls_on(self, sample: Case[Any]) -> list[Call]:
        """One of each function that the reference can finish, so that the feature is run as well as read."""
        calls = (
            Call(name, tuple(int(shape.kind is Kind.INT) for shape in signature.params))
            for name, signature in language(self.ir).exports(sample.program).items()
            if not any(shape.kind is Kind.REFERENCE for shape in signature.params)
        )
        return [
            call for call in calls if not self._expected(replace(sample, calls=(call,)), _SAMPLE_LIMITS)[1]
        ]


def _abnormal_end(ending: Ending) -> Result:
    return abnormal_end(ending.exit_status, ending.message)


def _wrong_output(script: Script, ending: Ending) -> tuple[int, Result] | None:
    """The command may print words of its own around the program's."""
    outputs = itertools.accumulate(result.state.output if result.state else b"" for result in script.expected)
    step = next((step for step, output in enumerate(outputs) if output not in ending.output), None)
    return (
        None
        if step is None
        else (step, Result(Status.MISMATCHED, reason=Aspect.OUTPUT.value, detail=ending.message))
    )
