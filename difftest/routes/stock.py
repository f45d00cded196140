"""Runs the stock command for a divergence just as a report will give it, and says whether it showed."""

import shlex
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from difftest.ir.language import language
from difftest.model.errors import UnsupportedError
from difftest.model.limits import FUZZ_LIMITS, Limits
from difftest.model.outcomes import COMPILE_STEP, START_STEP, Result, Status
from difftest.model.verdicts import Part
from difftest.oracles.llvmlite.passes import without_fixpoint_check
from difftest.oracles.registry import names_a_command
from difftest.oracles.stock import Stock
from difftest.process.command_lines import PLACEHOLDER, CommandLine
from difftest.process.commands import Finished
from difftest.process.endings import NO_FIXPOINT, abnormal_end, is_assertion, is_orderly
from difftest.process.tools import Tool, newest, tool_named
from difftest.routes.blame import Divergence
from difftest.routes.expectations import with_expectations
from difftest.routes.pipelines import stock_tool_of
from difftest.routes.route import Route, interpreter_of
from difftest.routes.steps import ToolRun
from difftest.routes.symptoms import crash_site
from difftest.routes.transforms import Transform, output_file
from difftest.routes.transforms.commands import CommandTransform, program_of
from difftest.routes.transforms.formats import TEXT_SUFFIX, ProgramFormat

# A user's own program is not asked for its version, since there is no telling what it would do.
_HAVE_VERSIONS = ("opt", "llc", "lli", "clang", "mlir-opt", "xdsl-opt", "wasm-opt", "wasmtime", "wasmer")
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


@dataclass(frozen=True)
class _Ran:
    finished: Finished
    is_last: bool
    outputs: dict[str, bytes]  # by suffix, the files that {out...} names

    @property
    def passed(self) -> bool:
        return self.finished.exit_status == 0

    @property
    def result(self) -> Result:
        return abnormal_end(self.finished.exit_status, self.finished.message)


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
        if ran and NO_FIXPOINT in ran.finished.message:
            self._commands.clear()
            ran = self._on_program(shlex.join(map(without_fixpoint_check, shlex.split(command))))
        if ran is None or not ran.passed:
            return self._as_failure(ran)
        suffix, output = next(iter(ran.outputs.items()), (_inputs(command)[-1].suffix, ran.finished.output))
        step = _Recorded(command, self._case.ir, self._case.ir, ToolRun(0, output=output, suffix=suffix))
        trial = self._divergence.reference.follow(Route((step,), interpreter_of(step.target)))
        self._files |= output_file(trial.run or step.recorded)
        if trial.verdict.difference:
            return Showing.SHOWS
        return Showing.DOES_NOT_SHOW if trial.is_compared or not self._case.calls else Showing.CANNOT_TELL

    def _compile_and_run(self) -> Showing:
        stock, showing = self._stock, Showing.CANNOT_TELL
        if stock.compile:
            ran = self._on_program(stock.compile)
            if self._difference.step == COMPILE_STEP:
                return self._as_failure(ran)
            if ran is None:
                showing = Showing.NOT_INSTALLED
            elif ran.passed and ran.finished.output:
                self._files["output.s"] = ran.finished.output.decode(errors="replace")
        script, control = (stock.script, stock.control) if stock.script else self._usual_script()
        if not (stock.run and script):
            return showing
        stored = with_expectations(self._divergence.reference.case, self._divergence.trial.expected)
        is_stored = script == language(stored.ir).format_case(stored)
        ran = self._give(stock.run, self._case_file if is_stored else f"check{_suffix(stock.run)}", script)
        if ran is None or ran.passed or self._difference.step == COMPILE_STEP:
            return self._as_failure(ran)
        self._message = f"{ran.finished.message}\n{ran.finished.output.decode(errors='replace')}".strip()
        runs_at_all = not control or _run(self._installed(stock.run) or stock.run, control).passed
        return Showing.SHOWS if runs_at_all else Showing.CANNOT_TELL

    def _as_failure(self, ran: _Ran | None) -> Showing:
        """Whether it fails to compile, as the oracle did. A tool may also refuse a flag, or newer syntax."""
        if ran is None or ran.passed:
            return Showing.DOES_NOT_SHOW if ran else Showing.NOT_INSTALLED
        ours, theirs = self._difference.observed, ran.result
        self._message = theirs.detail
        last_words = ours.detail.strip().rpartition("\n")[2].strip()
        says_so = crash_site(theirs.detail) == crash_site(ours.detail) or (
            last_words and last_words in theirs.detail
        )
        is_alike = theirs.status is ours.status and not is_orderly(ran.finished.exit_status, theirs.detail)
        is_same = self._difference.step == COMPILE_STEP and (is_alike or (theirs.detail and says_so))
        is_same = is_same or (
            ran.is_last and theirs.status is ours.status is Status.CRASHED and self._is_users
        )
        return Showing.SHOWS if is_same else Showing.CANNOT_TELL

    def _usual_script(self) -> tuple[str, str]:
        """With only the checks that matter, and with none. Both are empty if no script can check this."""
        from difftest.oracles.cmd.ll import LlvmScript  # they load two IRs
        from difftest.oracles.cmd.scripts import Aspect
        from difftest.oracles.cmd.wast import WastScript

        difference = self._difference
        kind = {".ll": LlvmScript, ".wast": WastScript}.get(_suffix(self._stock.run))
        expected = self._divergence.trial.expected.results[: max(difference.step, START_STEP) + 1]
        if kind is None or difference.part is Part.OUTPUT or any(it.ends_run for it in expected):
            return "", ""
        try:
            script = kind(self._case, expected, frozenset(kind.samples))
        except UnsupportedError:
            return "", ""
        is_in_state = difference.part not in (Part.STATUS, Part.VALUE)
        checks = [it for it in script.checks if is_in_state or it.aspect is Aspect.RESULT]
        return script.text(checks if difference.step > COMPILE_STEP else ()), script.text(())

    def _on_program(self, command: str) -> _Ran | None:
        form = _inputs(command)[0]
        text = form.dump(self._case.program).decode()
        is_stored = (
            form == ProgramFormat(TEXT_SUFFIX[form.ir]) and form.suffix == language(form.ir).case_suffix
        )
        return self._give(command, self._case_file if is_stored else f"input{form.suffix}", text)

    def _give(self, command: str, file: str, text: str) -> _Ran | None:
        """Puts the command in the report, and runs it if it is installed."""
        installed = self._installed(command)
        self._commands.append(_for_a_shell(installed or command, file))
        self._files |= {} if file == self._case_file else {file: text}
        ran = _run(installed, text) if installed else None
        if ran is None:
            return None
        message = ran.finished.message.replace(f" in{_suffix(command)}", f" {file}")
        return replace(ran, finished=replace(ran.finished, message=message))

    def _installed(self, command: str) -> str:
        """With each program under the name that it has here; "" if one is missing."""
        words = shlex.split(command)
        for at in (at for at, before in enumerate(["&&", *words[:-1]]) if before == "&&"):
            if PLACEHOLDER.search(words[at]):
                continue
            if self._is_users:
                if not shutil.which(words[at]):
                    return ""
                tool = tool_named(words[at]) if program_of(words[at]) in _HAVE_VERSIONS else None
            elif not (tool := newest(words[at])):
                return ""
            words[at], self._tool = tool.name if tool else words[at], self._tool or tool
        return _joined(words)


@dataclass(frozen=True)
class _Recorded(Transform):
    recorded: ToolRun

    def run(self, program: object, limits: Limits) -> ToolRun:
        return self.recorded


def _inputs(command: str) -> list[ProgramFormat]:
    return [ProgramFormat.of(it) for it in PLACEHOLDER.finditer(command) if it["role"] == "in"]


def _suffix(command: str) -> str:
    """Of the file that it starts from."""
    return next((it["suffix"] for it in PLACEHOLDER.finditer(command) if it["role"] == "in"), "")


def _joined(words: list[str]) -> str:
    return " ".join(word if word == "&&" else _quoted(word) for word in words)


def _quoted(word: str) -> str:
    """`-passes='a<b>'` reads better than `'-passes=a<b>'`."""
    flag, equals, value = word.partition("=")
    return f"{flag}={shlex.quote(value)}" if equals and shlex.quote(flag) == flag else shlex.quote(word)


def _for_a_shell(command: str, file: str) -> str:
    names = {f"in{_suffix(command)}": file}

    def named(word: str) -> str:
        return PLACEHOLDER.sub(lambda it: names.get(name := it["role"] + it["suffix"], name), word)

    return _joined([*map(named, shlex.split(command))])


def _run(command: str, text: str) -> _Ran:
    with tempfile.TemporaryDirectory(prefix="difftest-") as scratch:
        Path(scratch, f"in{_suffix(command)}").write_text(text, encoding="utf-8")
        finished, is_last = CommandLine.parse(command).run_in(scratch, FUZZ_LIMITS.engine_seconds)
        named = {it["suffix"] for it in PLACEHOLDER.finditer(command) if it["role"] == "out"}
        paths = filter(Path.is_file, (Path(scratch, f"out{suffix}") for suffix in named))
        outputs = {path.suffix: path.read_bytes() for path in paths}
    output = finished.output.replace(f"{scratch}/".encode(), b"")
    return _Ran(replace(finished, output=output), is_last, outputs)
