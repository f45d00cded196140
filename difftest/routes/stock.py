"""Runs the stock command for a divergence just as a report will give it, and says whether it showed."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum

from difftest.ir.language import language
from difftest.model.errors import UnsupportedError
from difftest.model.limits import FUZZ_LIMITS, Limits
from difftest.model.outcomes import COMPILE_STEP, START_STEP
from difftest.model.verdicts import Part
from difftest.oracles.llvmlite.passes import without_fixpoint_check
from difftest.oracles.registry import names_a_command
from difftest.oracles.stock import Stock
from difftest.process.command_lines import PLACEHOLDER
from difftest.process.endings import NO_FIXPOINT, abnormal_end, is_assertion, is_orderly
from difftest.process.stock_commands import StockCommand, StockRun, suffixes_in
from difftest.process.tools import Tool
from difftest.routes.blame import Divergence
from difftest.routes.expectations import with_expectations
from difftest.routes.pipelines import stock_tool_of
from difftest.routes.route import Route, interpreter_of
from difftest.routes.steps import ToolRun
from difftest.routes.symptoms import crash_site
from difftest.routes.transforms import Transform, output_file
from difftest.routes.transforms.commands import CommandTransform
from difftest.routes.transforms.formats import TEXT_SUFFIX, ProgramFormat

_SECONDS = FUZZ_LIMITS.engine_seconds
# A file's name and a place in it, or the name of one of xDSL's passes, before a complaint.
_ORIGIN = re.compile(r"^(\S+\.mlir:\d+:\d+|[a-z]+(-[a-z]+)+): ")
# A report holds only text. These make the binary form of it, and the last always can.
_ASSEMBLERS = {
    ".wasm": (
        "wat2wasm --enable-all {in.wat} -o {in.wasm}",
        "difftest lower {in.wat} --to wasm -o {in.wasm}",
    ),
    ".bc": ("llvm-as {in.ll} -o {in.bc}", "difftest lower {in.ll} --to llvm -o {in.bc}"),
}


class Showing(StrEnum):
    """The most telling first."""

    SHOWS = "shows"
    NEEDS_ASSERTIONS = "needs assertions"
    DOES_NOT_SHOW = "does not show"
    CANNOT_TELL = "cannot tell"  # it ran, but it does not run the case, or fails on it with no checks
    NOT_INSTALLED = "not installed"


@dataclass(frozen=True)
class StockTrial:
    showing: Showing = Showing.NOT_INSTALLED
    commands: list[str] = field(default_factory=list)  # lines for a shell, in the folder that has `files`
    files: dict[str, str] = field(default_factory=dict)  # what they read, and "output.*"
    version: str = ""  # of what the oracle has inside
    tool: str = ""  # the version of the installed one
    message: str = ""


def try_stock(divergence: Divergence, case_file: str) -> StockTrial | None:
    """The shortest way that shows it, or else that tells most. `case_file` is the name of its stored case."""
    trials = []
    for stock in _ways(divergence):
        trials.append(_Attempt(divergence, stock, case_file).trial())
        if trials[-1].showing is Showing.SHOWS:
            break
    return min(trials, key=lambda it: list(Showing).index(it.showing), default=None)


def _ways(divergence: Divergence) -> Iterator[Stock]:
    route, case = divergence.trial.route, divergence.reference.stage(()).case
    if not route.steps:
        yield from route.spec.oracle.stock(case, route.spec.options, divergence.difference)
    elif isinstance(step := route.steps[0], CommandTransform) and divergence.guilty == step.name:
        assemblers = _ASSEMBLERS.get(step.form.suffix, ())
        if not assemblers or stock_tool_of(step.text):  # which tell text from binary themselves
            text_form = replace(step.form, suffix=TEXT_SUFFIX[step.source])
            yield Stock(rewrite=step.text.replace(str(step.form), str(text_form)))
        yield from (Stock(rewrite=f"{assembler} && {step.text}") for assembler in assemblers)


class _Attempt:
    def __init__(self, divergence: Divergence, stock: Stock, case_file: str) -> None:
        self._divergence, self._stock, self._case_file = divergence, stock, case_file
        self._case, self._difference = divergence.reference.stage(()).case, divergence.difference
        route = divergence.trial.route
        self._is_users = bool(route.steps) or names_a_command(route.spec.name)
        self._tool: Tool | None = None
        self._commands: list[str] = []
        self._files: dict[str, str] = {}
        self._message = ""

    def trial(self) -> StockTrial:
        showing = self._rewrite(self._stock.rewrite) if self._stock.rewrite else self._compile_and_run()
        lacks_assertions = self._tool and "LLVM" in self._tool.version and not self._tool.has_assertions
        needs_them = lacks_assertions and is_assertion(self._difference.observed.detail)
        if showing is Showing.DOES_NOT_SHOW and needs_them:
            showing = Showing.NEEDS_ASSERTIONS
        tool = self._tool.version if self._tool else ""
        return StockTrial(showing, self._commands, self._files, self._stock.version, tool, self._message)

    def _rewrite(self, command: str) -> Showing:
        ran = self._on_program(command)
        if ran and NO_FIXPOINT in ran.message:
            self._commands.clear()
            ran = self._on_program(shlex.join(map(without_fixpoint_check, shlex.split(command))))
        if ran is None or ran.exit_status != 0:
            return self._as_failure(ran)
        suffix, output = next(iter(ran.outputs.items()), (suffixes_in(command, "in")[-1], ran.output))
        step = _Recorded(command, self._case.ir, self._case.ir, ToolRun(0, output=output, suffix=suffix))
        trial = self._divergence.reference.follow(Route((step,), interpreter_of(step.target)))
        self._files |= output_file(trial.run or step.recorded)
        if trial.verdict.difference:
            return Showing.SHOWS
        is_ruled_out = trial.is_compared or self._difference.step == COMPILE_STEP
        return Showing.DOES_NOT_SHOW if is_ruled_out else Showing.CANNOT_TELL

    def _compile_and_run(self) -> Showing:
        stock, showing = self._stock, Showing.CANNOT_TELL
        if stock.compile:
            ran = self._on_program(stock.compile)
            if self._difference.step == COMPILE_STEP:
                return self._as_failure(ran)
            if ran is None:
                showing = Showing.NOT_INSTALLED
            elif ran.exit_status == 0 and ran.output:
                self._files["output.s"] = ran.output.decode(errors="replace")
        return (self._run_checks() if stock.run else None) or showing

    def _run_checks(self) -> Showing | None:
        stock, (suffix, *_) = self._stock, suffixes_in(self._stock.run, "in")
        script, control = (stock.script, stock.control) if stock.script else self._usual_script(suffix)
        if not script:
            return None
        stored = with_expectations(self._divergence.reference.case, self._divergence.trial.expected)
        file = self._case_file if script == language(stored.ir).format_case(stored) else f"check{suffix}"
        ran = self._give(stock.run, file, script)
        if ran is None or ran.exit_status == 0 or self._difference.step == COMPILE_STEP:
            return self._as_failure(ran)
        self._message = f"{ran.message}\n{ran.output.decode(errors='replace')}".strip()
        command = StockCommand.here(stock.run, is_users=self._is_users)
        runs_at_all = not control or command.run(file, control, _SECONDS).exit_status == 0
        return Showing.SHOWS if runs_at_all else Showing.CANNOT_TELL

    def _as_failure(self, ran: StockRun | None) -> Showing:
        """Whether it fails to compile, as the oracle did. A tool may also refuse a flag, or newer syntax."""
        if ran is None or ran.exit_status == 0:
            return Showing.DOES_NOT_SHOW if ran else Showing.NOT_INSTALLED
        ours, theirs = self._difference.observed, abnormal_end(ran.exit_status, ran.message)
        self._message = theirs.detail
        is_refusal = is_orderly(ran.exit_status, theirs.detail) and not (self._is_users and ran.is_last)
        is_alike = (theirs.status is ours.status and not is_refusal) or _says_alike(
            theirs.detail, ours.detail
        )
        return Showing.SHOWS if is_alike and self._difference.step == COMPILE_STEP else Showing.CANNOT_TELL

    def _usual_script(self, suffix: str) -> tuple[str, str]:
        """With only the checks that matter, and with none. Both are empty if no script can check this."""
        from difftest.oracles.cmd.ll import LlvmScript  # they load two IRs
        from difftest.oracles.cmd.scripts import Aspect
        from difftest.oracles.cmd.wast import WastScript

        difference = self._difference
        kind = {".ll": LlvmScript, ".wast": WastScript}.get(suffix)
        expected = self._divergence.trial.expected.results[: max(difference.step, START_STEP) + 1]
        if kind is None or difference.part is Part.OUTPUT or any(it.ends_run for it in expected):
            return "", ""
        try:
            script = kind(self._case, expected, frozenset(kind.samples), self._stock.triple)
        except UnsupportedError:
            return "", ""
        is_in_state = difference.part not in (Part.STATUS, Part.VALUE)
        checks = [it for it in script.checks if is_in_state or it.aspect is Aspect.RESULT]
        return script.text(checks if difference.step > COMPILE_STEP else ()), script.text(())

    def _on_program(self, command: str) -> StockRun | None:
        form = next(ProgramFormat.of(it) for it in PLACEHOLDER.finditer(command) if it["role"] == "in")
        is_stored = form == ProgramFormat(form.suffix) and form.suffix == language(form.ir).case_suffix
        file = self._case_file if is_stored else f"input{form.suffix}"
        return self._give(command, file, form.dump(self._case.program).decode())

    def _give(self, line: str, file: str, text: str) -> StockRun | None:
        """Puts the command in the report, and runs it if it is installed."""
        command = StockCommand.here(line, is_users=self._is_users)
        self._commands.append(command.for_a_shell(file))
        self._files |= {} if file == self._case_file else {file: text}
        self._tool = self._tool or command.tool
        return command.run(file, text, _SECONDS) if command.is_installed else None


def _says_alike(theirs: str, ours: str) -> bool:
    last_words = _ORIGIN.sub("", ours.strip().rpartition("\n")[2].strip())
    return bool(theirs and last_words) and (last_words in theirs or crash_site(theirs) == crash_site(ours))


@dataclass(frozen=True)
class _Recorded(Transform):
    recorded: ToolRun

    def run(self, program: object, limits: Limits) -> ToolRun:
        return self.recorded
