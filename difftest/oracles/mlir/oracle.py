"""The `mlir` oracle: a pipeline's output is judged by our interpreter, or lowered and run by mlir-runner."""

import contextlib
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from difftest.ir.dialect import Module, format_module
from difftest.ir.dialect.language import LANGUAGE
from difftest.lowerings.scalar_calls import with_scalar_calls
from difftest.model.cases import Case
from difftest.model.errors import DifftestError, UsageError
from difftest.model.limits import RUN_LIMITS, Limits
from difftest.model.outcomes import COMPILE_STEP, Outcome, Result, Status
from difftest.model.quirks import LLVM_ON_X86
from difftest.model.verdicts import Difference
from difftest.oracles.capabilities import Reception, Survey
from difftest.oracles.mlir import harness, pipelines
from difftest.oracles.mlir.installation import OLDEST_RELEASE, SYNTAX_RELEASE, Installation, installation
from difftest.oracles.mlir.opt import CASES_AT_ONCE, Job, MlirOpt
from difftest.oracles.mlir.pipelines import NO_PASSES
from difftest.oracles.mlir.reading import parse_case
from difftest.oracles.mlir.runner import FINAL_PASSES, run_lowered, runner_flags
from difftest.oracles.native_stack import unless_out_of_stack
from difftest.oracles.oracle import Halves, Option, Options, Oracle
from difftest.oracles.stock import Stock

NO_RUNNER = "none"
_LEVELS = ("O0", "O3")
_USUAL_PIPELINES = (
    "canonicalize",
    NO_PASSES,
    "inline+sccp+cse+loop-invariant-code-motion+remove-dead-values",
    "int-range-optimizations+arith-unsigned-when-equivalent",
    "affine-loop-fusion+affine-scalrep+affine-loop-invariant-code-motion",
    "linalg-generalize-named-ops+linalg-fuse-elementwise-ops+linalg-fold-unit-extent-dims",
)
_NOT_ON_THE_RUNNER = frozenset({"foreign-layout"})


class Mlir(Oracle):
    name = "mlir"
    ir = "dialect"
    summary = "MLIR's passes and lowerings, through an installed mlir-opt and mlir-runner"
    quirks = LLVM_ON_X86
    is_engine = is_on_path = True
    cases_at_once = CASES_AT_ONCE

    def __init__(self, release: str | None = None) -> None:
        self.release = release
        self._foreseen: dict[Job, str] = {}  # each output is kept until it is asked for
        self._printed: dict[tuple[Module, object], str] = {}  # the texts of the cases that are foreseen

    @cached_property
    def _installation(self) -> Installation:
        found, major = installation(self.release), (self.release or str(SYNTAX_RELEASE)).partition(".")[0]
        if found is None:
            raise UsageError(
                f"mlir-opt{f' {self.release}' * bool(self.release)} is not on PATH:"
                f" add your build's bin folder, or install Debian's mlir-{major}-tools"
            )
        if int(found.version.partition(".")[0]) < OLDEST_RELEASE:
            raise UsageError(
                f"mlir is supported from release {OLDEST_RELEASE}, and {found.opt} is {found.version}"
            )
        return found

    @cached_property
    def opt(self) -> MlirOpt:
        return MlirOpt(self._installation.opt)

    @property
    def version(self) -> str:
        return self._installation.version

    @cached_property
    def options(self) -> Sequence[Option]:
        can_run = self._installation.runner and self._installation.libraries
        runner_help = f"mlir-runner's level; with `{NO_RUNNER}`, the interpreter judges what the passes make"
        return (
            Option("passes", "any of mlir-opt's passes, joined by +", _USUAL_PIPELINES, free_form=True),
            Option("runner", runner_help, (NO_RUNNER, *(_LEVELS if can_run else ()))),
        )

    def conflict(self, options: Options) -> str | None:
        lacking = self.opt.lacking(pipelines.split(options["passes"]))
        return f"mlir-opt {self.version} has no pass {lacking[0]!r}" if lacking else None

    @cached_property
    def _readable(self) -> frozenset[str]:
        def receive(sample: Case[Module]) -> Reception:
            return Reception.TAKEN if self.opt.accepts(format_module(sample.program)) else Reception.REFUSED

        return LANGUAGE.features - Survey(self.ir, receive).refused(LANGUAGE.features - {"foreign"})

    def features(self, options: Options) -> frozenset[str]:
        return self._readable if self.only_rewrites(options) else self._readable - _NOT_ON_THE_RUNNER

    def variations(self) -> Sequence[Options]:
        lowered = ({"passes": NO_PASSES, "runner": "O0"}, {"runner": "O3"})
        return [
            *({"passes": it} for it in _USUAL_PIPELINES),
            *(it for it in lowered if self.offered(it) == it),
        ]

    def simpler_values(self, option: Option, value: str) -> Sequence[str]:
        if option.name == "runner":
            return option.values[: option.values.index(value)]
        passes = pipelines.split(value)
        edits = ((at, new) for at, it in enumerate(passes) for new in ([], [pipelines.name_of(it)]))
        simpler = (pipelines.joined([*passes[:at], *new, *passes[at + 1 :]]) for at, new in edits)
        return [it for it in dict.fromkeys([NO_PASSES, *simpler]) if it != value]

    def only_rewrites(self, options: Options) -> bool:
        return options["runner"] == NO_RUNNER

    def halves(self, settings: Options) -> Halves:
        options = self.with_defaults(settings)
        passes = None if options["passes"] == NO_PASSES else {"passes": options["passes"]}
        return Halves(passes, {"passes": NO_PASSES, "runner": options["runner"]})

    def foresee(self, runs: Sequence[tuple[Case[Module], Options]], limits: Limits) -> None:
        jobs, plain, self._printed = list[Job](), dict[Job, Job](), {}
        for case, options in runs:
            with contextlib.suppress(DifftestError):  # it will say so again when it is run
                is_run = not self.only_rewrites(options)
                given = with_scalar_calls(case).case if is_run else case
                jobs.append(self._job(given, options))
                self._printed[given.program, given.calls if is_run else None] = jobs[-1].text
                plain |= {} if is_run else {jobs[-1]: Job(jobs[-1].text, ())}
        # What it prints after no pass shows which pipelines did nothing, and so need no judging.
        wanted = list(dict.fromkeys([*jobs, *plain.values()]))
        outputs = dict(zip(wanted, self.opt.apply_all(wanted, limits), strict=True))
        self._foreseen = {
            job: "" if job.passes and job in plain and text == outputs[plain[job]] else text
            for job in jobs
            if (text := outputs[job])
        }

    def _job(self, case: Case[Module], options: Options) -> Job:
        passes = tuple(pipelines.split(options["passes"]))
        if self.only_rewrites(options):
            return Job(self._printed.get((case.program, None)) or format_module(case.program), passes)
        text = self._printed.get((case.program, case.calls)) or harness.reporting(case)
        return Job(text, passes + self._final_passes)

    @cached_property
    def _final_passes(self) -> tuple[str, ...]:
        lacking = self.opt.lacking(FINAL_PASSES)
        return tuple(it for it in FINAL_PASSES if it not in lacking)

    def _output(self, case: Case[Module], options: Options, limits: Limits) -> str | Result:
        job = self._job(case, options)
        return self._foreseen.pop(job) if job in self._foreseen else self.opt.apply(job, limits)

    def rewrite(
        self, program: Module, options: Options, limits: Limits, pass_limit: int | None = None
    ) -> str | Result:
        passes = pipelines.joined(pipelines.split(options["passes"])[:pass_limit])
        return self._output(Case(self.ir, program), {**options, "passes": passes}, limits)

    def run(self, case: Case[Module], options: Options, limits: Limits, *, compile_only: bool) -> Outcome:
        lowered = self._output(case, options, limits)
        if isinstance(lowered, Result) or compile_only:
            return Outcome((lowered if isinstance(lowered, Result) else Result(),))
        *before, last = run_lowered(self._installation, case, lowered, options["runner"], limits).results
        return Outcome((*before, unless_out_of_stack(last, case, len(before), limits)))

    def blame(
        self, case: Case[Module], options: Options, limits: Limits, is_wrong: Callable[[Outcome], bool]
    ) -> str:
        """The passes that changed the program since the interpreter last found it right."""
        scalar = with_scalar_calls(case)
        text, suspects = format_module(scalar.case.program), []
        passes = (*pipelines.split(options["passes"]), *self._final_passes)
        for count, output in self._changes(Job(text, passes), limits):
            suspects.append(pipelines.name_of(passes[count - 1]))
            if output is None:
                failure = self.opt.apply(Job(text, passes[:count]), limits)
                return suspects[-1] if isinstance(failure, Result) and is_wrong(Outcome((failure,))) else ""
            if outcome := self._interpreted(scalar.case, output, limits):
                if is_wrong(scalar.read_back(outcome)):
                    return "+".join(suspects)
                suspects.clear()
        return (
            self._failing_pass(self._job(scalar.case, options), limits) or "+".join(suspects) or "mlir-runner"
        )

    def _failing_pass(self, job: Job, limits: Limits) -> str:
        """A pass may fail only once the harness calls the program."""
        counts = (count for count, output in self._changes(job, limits) if output is None)
        return next((pipelines.name_of(job.passes[count - 1]) for count in counts), "")

    def _changes(self, job: Job, limits: Limits) -> Iterator[tuple[int, str | None]]:
        """After how many passes the text changed, and to what. The last is None if a pass failed."""
        prefixes = [Job(job.text, job.passes[:count]) for count in range(len(job.passes) + 1)]
        texts = self.opt.apply_all(prefixes, limits)
        return ((count, new) for count, (old, new) in enumerate(pairwise(texts), 1) if new != old)

    def _interpreted(self, case: Case[Module], text: str, limits: Limits) -> Outcome | None:
        """None for a program between two conversions, which only they understand."""
        try:
            program = parse_case(text, self.opt).program
            LANGUAGE.verify(program)
        except DifftestError:
            return None
        before, after = LANGUAGE.exports(case.program), LANGUAGE.exports(program)
        if any(after.get(call.function) != before[call.function] for call in case.calls):
            return None
        outcome = LANGUAGE.interpret(replace(case, program=program), limits)
        return None if outcome.results[-1].status is Status.UNSUPPORTED else outcome

    def stock(self, case: Case[Module], options: Options, difference: Difference) -> Sequence[Stock]:
        passes = tuple(pipelines.split(options["passes"]))
        if self.only_rewrites(options):
            return [Stock(rewrite=self._command(passes))]
        passes += self._final_passes
        alone = Stock(compile=self._needed_command(format_module(case.program), passes))
        if difference.step == COMPILE_STEP:  # the harness or the runner may be needed for that
            script, control = harness.reporting(with_scalar_calls(case).case), ""
        else:
            script, control = (
                harness.self_checking(case, difference, checks=it) or "" for it in (True, False)
            )
        if not script:
            return [alone]
        flags = shlex.join(runner_flags(self._installation, case.program, options["runner"]))
        runner = self.opt.program.name.replace("mlir-opt", Path(str(self._installation.runner)).name)
        run = f"{self._needed_command(script, passes)} -o {{out.mlir}} && {runner} {{out.mlir}} {flags}"
        return [*[alone] * (difference.step == COMPILE_STEP), Stock(run=run, script=script, control=control)]

    def _needed_command(self, text: str, passes: tuple[str, ...]) -> str:
        return self._command([passes[count - 1] for count, _ in self._changes(Job(text, passes), RUN_LIMITS)])

    def _command(self, passes: Sequence[str]) -> str:
        return f"{shlex.join([self.opt.program.name, *self.opt.plainest_flags(passes)])} {{in.mlir}}"
