"""Takes one case along routes: the reference first, and each lowering once however many routes share it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from difftest.ir.language import Change, language
from difftest.lowerings.lowering import Lowered
from difftest.model.cases import Call, Case
from difftest.model.errors import UnsupportedError
from difftest.model.limits import Limits
from difftest.model.outcomes import (
    COMPILE_STEP,
    FIRST_CALL_STEP,
    START_STEP,
    Outcome,
    Result,
    Status,
    joined,
)
from difftest.model.verdicts import Agreement, Difference, Verdict
from difftest.model.world import EMPTY_WORLD
from difftest.routes.compare import Latitude, compare, latitude_of
from difftest.routes.episodes import joint_verdict
from difftest.routes.rewritten import run_rewritten
from difftest.routes.route import Route, interpreter_of
from difftest.routes.second_opinion import llvm_refuses
from difftest.routes.steps import OTHER_CONVENTION, Rewritten, Step, StepError, ToolRun
from difftest.routes.transforms import Transform
from difftest.routes.transforms.engines import as_judged

# What a step's output may use, in steps of the interpreter for each one that the reference took.
_FUEL_PER_REFERENCE_STEP = 200
_NO_WORLDS = "poison arguments, or memory or functions outside the program,"
_NOTHING_TO_CALL = "the program exports no function to call"


@dataclass(frozen=True)
class Trial:
    route: Route
    expected: Outcome
    observed: Outcome  # in the terms of the case's own IR
    verdict: Verdict
    run: ToolRun | None = None  # of the route's transform

    @property
    def is_compared(self) -> bool:
        """Whether it has a verdict, or else agreed on some calls until the reference itself had no answer."""
        if self.verdict.agreement is not Agreement.INCONCLUSIVE:
            return True
        if unjudged := self.verdict.unjudged:
            return len(self.verdict.judged) >= len(unjudged) and "main" not in unjudged
        finished = sum(result.status.is_defined for result in self.expected.results)
        return FIRST_CALL_STEP < finished == self.verdict.steps_compared < len(self.expected.results)


class ReferenceRun:
    """A valid case, with what the reference makes of it.

    A case that runs no code agrees only if it `is_reproducer`: then to be compiled is all that it tests.
    """

    def __init__(
        self, case: Case[Any], limits: Limits, *, coverage: bool = False, is_reproducer: bool = False
    ) -> None:
        self._is_reproducer = is_reproducer
        self.case = case
        self.limits = limits
        self._stages: dict[tuple[Step, ...], Lowered[Any]] = {}
        self._runs: dict[Step, ToolRun | None] = {}
        # What each transform made of the program. The episodes share it, so that the tool runs once.
        self._rewrites: dict[Step, Lowered[Any] | Exception] = {}
        self._wrapped: dict[
            tuple[Step, ...], ReferenceRun
        ] = {}  # for steps that change how arrays are passed
        self._episodes: list[ReferenceRun] = []
        self._forms: dict[tuple[str, bool], ReferenceRun] = {}
        self._whole: ReferenceRun | None = None
        if len(episodes := case.episodes()) == 1 and not case.uncalled:
            self.outcome = language(case.ir).interpret(case, limits, coverage=coverage)
            return
        self._episodes = [ReferenceRun(it, limits, coverage=coverage, is_reproducer=True) for it in episodes]
        for episode in self._episodes:
            episode._rewrites, episode._whole = self._rewrites, self
        self.outcome = joined([(len(it.case.calls), it.outcome) for it in self._episodes])

    @cached_property
    def features(self) -> frozenset[str]:
        return self._whole.features if self._whole else language(self.case.ir).features_of(self.case.program)

    @property
    def episodes(self) -> list["ReferenceRun"]:
        return self._episodes or [self]

    def on_calls(self, calls: Sequence[Call]) -> "ReferenceRun":
        """The same program, which no transform needs to be given again."""
        other = ReferenceRun(replace(self.case, calls=tuple(calls)), self.limits)
        other._rewrites = self._rewrites
        return other

    def episode_at(self, step: int) -> "ReferenceRun":
        for episode in self.episodes:
            step -= len(episode.case.calls)
            if step < FIRST_CALL_STEP:
                break
        return episode

    def as_taken_by(self, route: Route) -> "ReferenceRun":
        """In the layout of the route's machine, and without calls if it makes none. Mostly that is itself.

        Raises UnsupportedError if the case has no such form.
        """
        triple, only_compiles = key = route.triple, route.only_compiles
        if key not in self._forms and any(key):
            case = Case(self.case.ir, self.case.program) if only_compiles and self._has_calls else self.case
            case = language(case.ir).retargeted(case, triple) if triple else case
            is_new = case is not self.case
            self._forms[key] = (
                ReferenceRun(case, self.limits, is_reproducer=self._is_reproducer) if is_new else self
            )
        return self._forms.get(key, self)

    @property
    def _has_calls(self) -> bool:
        return bool(self.case.calls or self.case.uncalled)

    def follow(self, route: Route) -> Trial:
        try:
            if (taken := self.as_taken_by(route)) is not self:
                return taken.follow(route)
        except UnsupportedError as error:
            observed = _unsupported(error)
            return Trial(route, self.outcome, observed, compare(self.outcome, observed))
        if (judged := as_judged(route)) is not route:
            return replace(self.follow(judged), route=route)
        trial = self._follow_episodes(route) if self._episodes else self._follow(route)
        difference = trial.verdict.difference
        if not difference or not (
            excuse := self._excuse(route, difference.step) or self._plea(route, difference)
        ):
            return trial
        return replace(trial, verdict=Verdict(Agreement.INCONCLUSIVE, None, excuse, difference.step))

    def _excuse(self, route: Route, step: int) -> str:
        """Why a divergence may be the program's own fault, in a way that the reference does not check."""
        ir, episode = language(self.case.ir), self.episode_at(step)
        if step == COMPILE_STEP:
            is_invalid = ir.name == "llvm" and llvm_refuses(ir.format_program(self.case.program))
            return "a program that LLVM's own verifier refuses" if is_invalid else ""
        if not (stripped := ir.without_unchecked_promises(self.case.program, episode.outcome.doubted)):
            return ""
        program, promises = stripped
        plainer = ReferenceRun(replace(episode.case, program=program), self.limits)
        if plainer._follow(route).verdict.difference:
            return ""
        return f"a difference that needs an unchecked promise: {', '.join(promises)}"

    def _plea(self, route: Route, difference: Difference) -> str:
        """Why it may be the fault of neither the program nor the engine, as the engine's oracle says."""
        episode, spec = self.episode_at(difference.step), route.spec
        stage = episode._stages.get(route.steps)
        if stage is None:
            return ""

        def is_right(outcome: Outcome) -> bool:
            verdict = compare(episode.outcome, stage.read_back(outcome))
            return not verdict.difference and verdict.steps_compared >= len(episode._finished)

        return spec.oracle.excuse(stage.case, spec.options, self.later_limits, difference, is_right)

    def _follow_episodes(self, route: Route) -> Trial:
        trials = []
        for episode in self._episodes:
            trials.append(episode._follow(route))
            if trials[-1].verdict.difference:
                break
        counts = [len(it.case.calls) for it in self._episodes]
        observed = joined([(count, trial.observed) for count, trial in zip(counts, trials, strict=False)])
        verdict = joint_verdict(self.case, [trial.verdict for trial in trials])
        return Trial(route, self.outcome, observed, verdict, trials[0].run)

    def _follow(self, route: Route) -> Trial:
        stricter = None
        if not route.steps:
            stricter = route.spec.oracle.stricter_reference(self.case, route.spec.options, self.limits)
        only_compiles = route.only_compiles
        expected = Outcome((Result(),)) if only_compiles else stricter or self.outcome
        transform = next((step for step in route.steps if isinstance(step, Transform)), None)
        latitude = latitude_of(self.case.ir, transform.source) if transform else Latitude.NONE
        run = None
        try:
            observed = self._observe_either_way(route, latitude)
            run = self._wrapped.get(route.steps, self)._runs[transform] if transform else None
        except StepError as error:
            observed, run = Outcome((error.result,)), error.run
        except UnsupportedError as error:
            observed = _unsupported(error)
        # A stricter reference may finish more calls, but only those of the plain one were run.
        expected = expected if len(expected.results) <= len(self._finished) else self._cut(expected)
        verdict = compare(expected, observed, latitude)
        if (
            verdict.agreement is Agreement.AGREE
            and self._runs_nothing
            and not (self._is_reproducer or only_compiles)
        ):
            verdict = replace(verdict, agreement=Agreement.INCONCLUSIVE, reason=_NOTHING_TO_CALL)
        return Trial(route, expected, observed, verdict, run)

    def change_in(self, trial: Trial) -> Change | None:
        """What the route's transform did to the program that it got. None if the route has none."""
        with suppress(UnsupportedError):
            if (taken := self.as_taken_by(trial.route)) is not self:
                return taken.change_in(trial)
        if self._episodes:
            return self._episodes[0].change_in(trial)
        steps = as_judged(trial.route).steps
        if steps in self._wrapped:
            return self._wrapped[steps].change_in(trial)
        at = next((at for at, step in enumerate(steps) if isinstance(step, Transform)), None)
        if at is None:
            return None
        if steps[: at + 1] not in self._stages or (trial.run and trial.run.is_echo):  # it gave no new program
            return Change.NONE
        before, after = (self.stage(steps[:end]).case.program for end in (at, at + 1))
        return Change.NONE if after is before else language(steps[at].source).change_between(before, after)

    def stage(self, steps: tuple[Step, ...]) -> Lowered[Any]:
        """One episode after some steps, with only the calls that are safe to run natively."""
        if not self._stages:
            calls = self.case.calls[: len(Outcome(self._finished).calls)]
            self._stages[()] = Lowered(replace(self.case, calls=calls), lambda outcome: outcome)
        if steps not in self._stages:
            before = self.stage(steps[:-1])
            if not isinstance(steps[-1], Transform):  # which is tried, and says itself what it lacks
                self._require(before.case, steps[-1].features, steps[-1].name)
            after = self._apply(steps[-1], before.case)
            if isinstance(after, Rewritten):
                self._runs[steps[-1]] = after.run
            self._stages[steps] = Lowered(
                after.case, lambda outcome: before.read_back(after.read_back(outcome))
            )
        return self._stages[steps]

    def _apply(self, step: Step, case: Case[Any]) -> Lowered[Any]:
        if step.source != step.target:
            return step.apply(_without_world(case, step.name), self.limits)
        if case.program is not self.case.program:
            return step.apply(case, self.limits)
        if step not in self._rewrites:
            try:
                self._rewrites[step] = step.apply(case, self.limits)
            except (StepError, UnsupportedError) as error:
                if self._whole:
                    self._rewrites[step] = error
                raise
        if isinstance(done := self._rewrites[step], Exception):
            raise done
        return step.on_output(case, done.case.program, done.run if isinstance(done, Rewritten) else None)

    @property
    def later_limits(self) -> Limits:
        """Those for a lowered or transformed form of the case, which takes more steps to do the same."""
        fuel = max(self.limits.fuel, _FUEL_PER_REFERENCE_STEP * self.outcome.fuel_used)
        return replace(self.limits, fuel=fuel)

    @property
    def _runs_nothing(self) -> bool:
        has_started = all(result.status is Status.RETURNED for result in self.outcome.results)
        return has_started and not self.case.calls and not self.outcome.fuel_used

    @cached_property
    def _finished(self) -> tuple[Result, ...]:
        return tuple(result for result in self.outcome.results if result.status.is_defined)

    def _cut(self, stricter: Outcome) -> Outcome:
        finished = len(self._finished)
        return replace(stricter, results=stricter.results[:finished] + self.outcome.results[finished:])

    def _observe_either_way(self, route: Route, latitude: Latitude) -> Outcome:
        """If a transform changes how arrays are passed, it is given the callers too."""
        try:
            return self._observe(route, latitude)
        except UnsupportedError as error:
            if error.construct != OTHER_CONVENTION:
                raise
        scalar = _with_scalar_calls(self.stage(()))
        self._wrapped[route.steps] = ReferenceRun(scalar.case, self.later_limits)
        return scalar.read_back(self._wrapped[route.steps]._observe(route, latitude))

    def _observe(self, route: Route, latitude: Latitude) -> Outcome:
        stage, spec = self.stage(route.steps), route.spec
        if stage.case.ir == "dialect" and spec != interpreter_of("dialect"):
            stage = _with_scalar_calls(stage)
        self._require(stage.case, spec.features, spec.name)
        compile_only = len(self._finished) <= START_STEP
        is_rewritten = len(route.steps) == 1 and route.steps[0].source == route.steps[0].target
        if is_rewritten and spec == interpreter_of(self.case.ir) and not compile_only:
            # An interpreter can also take a call that may end in several ways.
            has_ways = bool(self.outcome.results[-1].ways)
            case = self.case if has_ways else self.stage(()).case
            case = self._apply(route.steps[0], case).case
            if case.program is self.case.program and case.calls == self.case.calls and not has_ways:
                return self.outcome
            judge = partial(compare, self.outcome, latitude=latitude)
            return run_rewritten(case, self.outcome.fuel_used, self.limits, judge)
        case = stage.case if spec.oracle.takes_worlds else _without_world(stage.case, spec.name)
        return stage.read_back(
            spec.oracle.run(case, spec.options, self.later_limits, compile_only=compile_only)
        )

    def _require(self, case: Case[Any], available: frozenset[str], who: str) -> None:
        ir = language(case.ir)
        if available >= ir.features:
            return
        needed = self.features if case.program is self.case.program else ir.features_of(case.program)
        if missing := needed - available:
            raise UnsupportedError(f"{min(missing)} on {who}")


def _with_scalar_calls(stage: Lowered[Any]) -> Lowered[Any]:
    from difftest.lowerings.scalar_calls import with_scalar_calls

    scalar = with_scalar_calls(stage.case)
    return Lowered(scalar.case, lambda outcome: stage.read_back(scalar.read_back(outcome)))


def _unsupported(error: UnsupportedError) -> Outcome:
    return Outcome((Result(Status.UNSUPPORTED, reason=error.construct, detail=error.detail),))


def _without_world(case: Case[Any], who: str) -> Case[Any]:
    if case.world is None:
        return case
    exports = language(case.ir).exports(case.program)
    pairs = (
        pair for call in case.calls for pair in zip(call.args, exports[call.function].params, strict=True)
    )
    if case.world != EMPTY_WORLD or any(given >> shape.bits for given, shape in pairs):
        raise UnsupportedError(f"{_NO_WORLDS} on {who}")
    return case.in_world(None)
