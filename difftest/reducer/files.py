"""Shrinks any file under a script: through its IR where that keeps the bug, or else as text or bytes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from difftest.ir.language import IR_OF_SUFFIX, language
from difftest.model.cases import Case
from difftest.model.errors import InputError, TooLargeError, UnsupportedError
from difftest.reducer.cases import TRACING_LIMITS
from difftest.reducer.driver import Tiers, reduce
from difftest.reducer.passes.arguments import simplify_arguments
from difftest.reducer.passes.catalogue import case_ranking, drop_calls, passes_for
from difftest.reducer.passes.raw import raw_view
from difftest.reducer.problem import Problem, Ranking
from difftest.reducer.scripts import Script
from difftest.routes.calls import with_calls
from difftest.routes.case_files import dump_case, load_case
from difftest.routes.expectations import with_expectations

T = TypeVar("T")


@dataclass
class FileReduction:
    """`content` is always interesting. `on_change` hears of each test and of each new way of working."""

    content: bytes
    suffix: str
    script: Script
    jobs: int
    on_change: "Callable[[FileReduction], None]"
    way: str = ""  # how it is being reduced, and why

    def run(self) -> None:
        obstacle = self._reduce_as_ir()
        if obstacle:
            before = self.content
            self._reduce_raw(obstacle)
            if self.content != before:  # what stood in the way may be gone
                self._reduce_as_ir()

    def _reduce_as_ir(self) -> str | None:
        """Gives the reason if it cannot."""
        if self.suffix not in IR_OF_SUFFIX:
            return "difftest does not know this format"
        try:
            case = load_case(self.content, self.suffix)
        except TooLargeError:
            raise
        except (InputError, UnsupportedError) as error:
            return f"difftest cannot model it ({error})"
        render = self._renderer(case)
        rewritten = render(case)
        if rewritten != self.content and not self.script.is_interesting(rewritten):
            return "merely reading and rewriting it loses the bug"
        self.way = f"reducing it as a program in the {case.ir} IR"
        tiers = passes_for(case.ir).tiers(TRACING_LIMITS)
        if not case.calls:  # the file would not change, and finding that out means checking all of it
            tiers = [[it for it in tier if it not in (drop_calls, simplify_arguments)] for tier in tiers]
        self._reduce(with_calls(case), case_ranking(case.ir, render), tiers)
        return None

    def _renderer(self, original: Case[Any]) -> Callable[[Case[Any]], bytes]:
        has_results = any(call.expected for call in original.calls)

        def render(case: Case[Any]) -> bytes:
            if not original.calls:  # these only give the passes run-time values
                case = replace(case, calls=())
            elif has_results:  # a self-checking case must go on stating the truth
                case = with_expectations(case, language(case.ir).interpret(case, TRACING_LIMITS))
            return dump_case(case, self.suffix)

        return render

    def _reduce_raw(self, obstacle: str) -> None:
        view = raw_view(self.content, self.suffix, self.script.is_interesting)
        self.way = f"{obstacle}; reducing it by {view.way}"
        self._reduce(view.start, view.ranking, view.tiers)

    def _reduce(self, start: T, ranking: Ranking[T], tiers: Tiers[T]) -> None:
        def keep(problem: Problem[T]) -> None:
            if problem.best is not start:
                self.content = problem.content
            self.on_change(self)

        self.on_change(self)
        problem = Problem(
            start,
            ranking,
            lambda _, content: self.script.is_interesting(content),
            jobs=self.jobs,
            on_progress=keep,
        )
        reduce(problem, tiers)
